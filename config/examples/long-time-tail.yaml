# Disks remember their velocity for long, so their diffusion grows with the size of the box.
studies:
  long-time-tail:
    kind: transport
    packing_fraction: 0.3
    particles: [250, 1000, 4000]
    duration: 5000
