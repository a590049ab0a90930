# Spheres at a packing fraction of 0.3 between sliding plates 13 diameters apart, on three engines.
# Boltzmann's gas lacks the layers at the plates, and the stress that collisions carry.
studies:
  dense-couette:
    kind: couette
    engine: [edmd, enskog, dsmc]
    packing_fraction: 0.3
    knudsen: 0.03
    plate_speed: 0.4
    bins: 80
    replicates: 1
    relax: 300
    duration: 2000
