# A lid drags argon round a cavity 1 mm wide. At 8 Pa the mean free path is near its side.
studies:
  cavity:
    kind: flow
    substance: argon
    temperature: 300
    initial_pressure: [8.07, 80.7] # p L / (viscosity sqrt(2kT/m)) is 1 and 10
    box: {x: 1e-3, y: 1e-3}
    walls:
      x_low: {temperature: 300}
      x_high: {temperature: 300}
      y_low: {temperature: 300}
      y_high: {temperature: 300, velocity: {x: 50}}
    bins: 30
