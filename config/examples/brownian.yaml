# Brownian motion: one large, heavy disk is jostled by many small ones. It wanders far more slowly.
studies:
  brownian:
    kind: transient
    particles: 800
    packing_fraction: 0.2
    periodic: true
    species:
      pollen: {radius: 4, mass: 20, count: 1}
      water: {}
    duration: 1500
    frames: 301
    replicates: 100
