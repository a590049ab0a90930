# Hard disks melt near a packing fraction of 0.70 to 0.72: the order rises, and the pressure loops.
# Every point starts as a crystal of 32 rows of 32, in a box of the crystal's own shape.
# Order changes slowly near the transition, so the report flags the points there as not resolved.

studies:
  melting:
    kind: structure
    particles: 1024
    aspect: {x: 1, y: 0.8660254}
    placement: hexagonal
    packing_fraction: [0.64, 0.66, 0.68, 0.69, 0.70, 0.71, 0.72, 0.73, 0.74]
    replicates: 2
    relax: 300
    duration: 1200
    sample_time: 5
