# A slow piston follows the adiabat, and a fast one wastes work. With few particles and many
# strokes, Jarzynski's equality finds the change of free energy at any speed.

studies:
  adiabat:
    kind: compression
    particles: 200
    packing_fraction: 0.1
    compression: 3
    piston_speed: [0.03, 0.1, 0.3, 1]
  jarzynski:
    kind: compression
    particles: 4
    box: 10
    compression: 1.3
    piston_speed: [0.1, 0.3, 1]
    replicates: 1000
    frames: 5
