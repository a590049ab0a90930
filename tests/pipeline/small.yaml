# Every kind and every engine, at sizes that test the workflow rather than the physics.
studies:
  evolve:
    kind: evolve
    engine: [edmd, all_pairs, lattice, dsmc]
    particles: 12
    duration: 20
    frames: 40
    film_frames: 3
  pressure:
    kind: pressure
    particles: 16
    temperature: [1, 2]
    replicates: 2
    duration: 200
  speeds: {kind: speeds, particles: 16, replicates: 2, duration: 200}
  relaxation: {kind: relaxation, engine: dsmc, threads: 2, particles: 100, replicates: 4, frames: 8}
  reversal:
    kind: reversal
    engine: [edmd, all_pairs, lattice]
    bits: 80
    particles: 8
    perturbation: 1e-6
    replicates: 3
    frames: 5
  couette: {kind: couette, dimensions: 2, particles: 200, replicates: 2, relax: 100, duration: 2000}
  fourier: {kind: fourier, engine: edmd, dimensions: 2, particles: 40, replicates: 2, duration: 5000}
  structure: {kind: structure, particles: 30, replicates: 2, duration: 200, list_collisions: true}
