# Argon escapes into a vacuum through a round hole of radius 1 mm in a thin plate. As collisions set
# in, the flow rises from that of effusion, W = 1, towards that of a choked jet.
studies:
  orifice:
    kind: flow
    substance: argon
    temperature: 300
    axisymmetric: true
    box: {x: 0.006, y: 0.003}
    walls:
      x_low: {reservoir: {pressure: [0.8, 2.5, 8, 25]}}
      x_high: vacuum
    obstacles:
      plate: {outline: {points: "0.003,0.001 0.003,0.003"}, temperature: 300}
