# Points at speed 1 among disks of radius 1 on a triangular lattice, with gaps of 0.2.
# The mean free path is 0.524985, and the diffusion coefficient 0.170.

studies:
  lorentz:
    kind: transient
    particles: 1000
    radius: 1e-9
    temperature: 0.5
    velocities: equal_speed
    periodic: true
    box: {x: 11, y: 11.431535}
    obstacles:
      disks:
        circle: {x: 0, y: 0, radius: 1}
        repeat: {x: 5, y: 6, staggered: true}
    duration: 200
