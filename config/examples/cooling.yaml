# An inelastic gas follows Haff's law in a small box. In a large one, vortices and clusters break it.

studies:
  haff:
    kind: cooling
    engine: [edmd, dsmc]
    dimensions: 3
    particles: 500
    restitution: [0.7, 0.9]
  clusters:
    kind: cooling
    particles: 4000
    packing_fraction: 0.25
    restitution: 0.8
    duration: 5000
    replicates: 5
    film_frames: 60
