# Inelastic spheres in a uniform shear. Viscosity heats them as fast as their collisions cool them.
# Enskog's equation follows the dense gas, and Boltzmann's only the dilute one.
studies:
  sheared-gas:
    kind: flow
    engine: [edmd, enskog, dsmc]
    dimensions: 3
    particles: 500
    periodic: true
    packing_fraction: [0.02, 0.05, 0.1, 0.2, 0.3, 0.4]
    restitution: 0.9
    shear_rate: 1
    target: pressure_xy
