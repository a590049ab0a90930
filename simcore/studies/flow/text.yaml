question: What does the gas do in its steady state?
captions:
  convergence: >-
    The main result against DSMC's resolution, on an axis along which its error should be a
    straight line. Where the line meets the left edge, that error is gone.
  results: The main result against what the study sweeps.
  polar: >-
    The drag, lift and moment against the body's angle, and the lift against the drag. The moment is
    about `moment_about`, and right-handed: about z, a negative one raises the nose.
  body: >-
    The pressure, shear stress and heat flux on each triangle, seen from upstream, from below and
    from the side. The stream runs to the right, and away. Of a sweep, up to four points are shown.
  profiles: >-
    The mean fields along the axis that varies, within one standard error. The density is that of
    the particles' centres, which hard particles keep a radius from the walls.
  flow_rate: >-
    The mass flow over that which would effuse through the narrowest cross-section into a vacuum,
    against the inlet's rarefaction parameter. Both are defined in the manual's page on vacuum flows.
  axis: The mean fields along the axis or the middle of the passage, within one standard error.
  maps: >-
    The mean fields. Streamlines are drawn where the flow differs from 0 by three errors. Where the
    gas varies along z too, this is the layer through the mesh or sphere, or else the middle one. Of a
    sweep, the first four points are shown.
    Solid edges are walls, dashed ones periodic and dotted ones open. Dashes and dots are an axis.
  surfaces: >-
    The pressure, shear stress and heat flux on each surface,
    within one standard error. The distance runs clockwise round a
    circle from its left, along an outline in the order of its points, and along x or y on a wall.
    Shear is positive in that direction.
  snapshots: >-
    The first replicate of the first point at the end, coloured by species or else by speed.
    Surfaces with a temperature are red.
    Solid edges are walls, dashed ones periodic and dotted ones open.
