# yaml-language-server: $schema=config.schema.json
#
# Edit this file, then run `snakemake --cores 8`. Only what changed is run again.
# `simcore check` validates it, and README.md beside it lists every key.
#
# A list, or a range {from, to, count, scale}, is a sweep: for any key, and sweeps multiply.
# Units: Boltzmann's constant is 1, and by default so are a disk's mass and diameter.

seed: 1

studies:
  # Where is each disk at time t? To start from your own disks, replace the first three keys
  # with `file: disks.csv` and `box: 20`.
  evolve:
    kind: evolve
    particles: 100
    packing_fraction: 0.1
    placement: corner
    duration: 20
    frames: 5 # output times: 0, 5, 10, 15, 20

  # How does the pressure on the walls depend on temperature?
  pressure:
    kind: pressure
    particles: [100, 400, 1600]
    temperature: {from: 0.5, to: 8, count: 5, scale: log}
    packing_fraction: 0.1

  # Start in a corner, run for t, reverse every velocity, run for t. Up to which t do the disks
  # return? Collisions amplify round-off, so not for long.
  reversal:
    kind: reversal
    particles: [36, 100, 400]
    velocities: equal_speed
    reversal_time: [2, 4, 7, 11, 16, 24, 45]

  # And if one disk is moved at the turn, by this many diameters?
  displaced:
    kind: reversal
    particles: 36
    velocities: equal_speed
    perturbation: [0, 1e-9, 1e-6, 1e-3]
    reversal_time: [2, 4, 7, 11, 16, 24]

  # More digits buy more time. How many bits does a given time need?
  precision:
    kind: reversal
    engine: all_pairs
    particles: 9
    bits: [24, 53, 113]
    reversal_time: [6, 12, 25, 50, 90]
    frames: 9

  # Integer dynamics return exactly after any time, unless a disk is moved. Random ones never do.
  echo:
    kind: reversal
    engine: [edmd, lattice, dsmc]
    particles: 100
    velocities: equal_speed
    perturbation: [0, 1e-6]
    reversal_time: 45
    frames: 61

  # Do the speeds follow Maxwell's law?
  speeds:
    kind: speeds
    particles: 400
    temperature: [0.5, 1, 2, 4]

  # From equal speeds to equilibrium, on both engines.
  relaxation:
    kind: relaxation
    engine: [edmd, dsmc]
    particles: 1000
    packing_fraction: 0.02

  # Molecular dynamics beside direct simulation Monte Carlo. Boltzmann's agrees with it in a
  # dilute gas only, and Enskog's in a dense one too.
  density:
    kind: pressure
    engine: [edmd, dsmc, enskog]
    particles: 1000
    packing_fraction: [0.01, 0.1, 0.2, 0.35, 0.5]

  # How hard does a gas drag on two sliding plates? The Knudsen number is the mean free path over
  # the gap: when it is small the gas is a viscous fluid, and when it is large the particles fly
  # from plate to plate without meeting. These two studies use DSMC, on spheres.
  shear:
    kind: couette
    knudsen: [0.1, 1, 10]

  # And how much heat does it carry from a hot plate to a cold one?
  heat:
    kind: fourier
    knudsen: [0.1, 1, 10]

  # Under gravity, how fast does a gas thin out with height? config/examples has more experiments.
  atmosphere:
    kind: column
    species: {light: {mass: 1}, heavy: {mass: 2}}
