question: What does the gas do in its steady state?
captions:
  profiles: >-
    The mean fields along the axis that varies, within one standard error. The density is that of
    the particles' centres, which hard particles keep a radius from the walls.
  maps: >-
    The mean fields. Arrows are drawn where the flow differs from 0 by three errors. Where the gas
    varies along z too, this is the middle layer. Of a sweep, the first four points are shown.
  snapshots: >-
    The first replicate of the first point at the end, coloured by species or else by speed.
    Surfaces with a temperature are red.
