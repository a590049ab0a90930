# Nitrogen escapes into a vacuum through a slit 2 mm wide. A mirror at y = 0 stands for the other
# half, so the whole slit passes twice the mass flow.
studies:
  slit:
    kind: flow
    substance: nitrogen
    temperature: 300
    initial_pressure: 10
    box: {x: 0.02, y: 0.01}
    region: {x: {high: 0.008}}
    walls: {x_low: open, x_high: vacuum}
    obstacles:
      plate: {outline: {points: "0.008,0.001 0.008,0.01"}, temperature: 300}
