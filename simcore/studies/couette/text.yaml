question: How strongly does a gas drag on two sliding plates, from dense to rarefied?
captions:
  knudsen: >-
    The shear stress over that of a gas without collisions. The more collisions a particle makes on
    its way across, the less of one plate's momentum reaches the other. The references solve the
    linearised Boltzmann equation for hard spheres.
  profiles: >-
    The gas across the gap. Dashed lines mark the plates' velocities: the gas slips past them, and
    more so as it gets rarer. Friction warms it. Bands are one standard error.
  resolution: >-
    The result against DSMC's resolution. Wide cells let distant particles collide, and with few
    particles the same pair collides again and again. Both carry too much across the gap.
  pairs: >-
    The two causes of DSMC's error: the distance between the partners of a collision, and the share
    of collisions that repeat the last one of both partners.
