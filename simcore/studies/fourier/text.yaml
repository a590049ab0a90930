question: How much heat does a gas carry between two plates, from dense to rarefied?
captions:
  knudsen: >-
    The heat flux over that of a gas without collisions. The more collisions a particle makes on
    its way across, the less of the hot plate's energy reaches the cold one. The references solve
    the linearised Boltzmann equation for hard spheres.
  profiles: >-
    The gas across the gap. Dashed lines mark the plates' temperatures: the gas falls short of them,
    and more so as it gets rarer. It is denser where it is cold. Bands are one standard error.
  resolution: >-
    The result against DSMC's resolution. Wide cells let distant particles collide, and with few
    particles the same pair collides again and again. Both carry too much across the gap.
  pairs: >-
    The two causes of DSMC's error: the distance between the partners of a collision, and the share
    of collisions that repeat the last one of both partners.
