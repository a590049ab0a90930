# Diffusion, viscosity and heat conduction of 500 hard spheres, beside Enskog's theory.
studies:
  transport:
    kind: transport
    dimensions: 3
    packing_fraction: [0.148, 0.247, 0.370]
