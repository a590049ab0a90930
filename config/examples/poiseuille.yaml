# Argon is pushed along a channel 1 mm wide. Its mean velocity is least where the mean free path is
# about the width: Knudsen's minimum.
studies:
  poiseuille:
    kind: flow
    substance: argon
    temperature: 300
    initial_pressure: [0.807, 2.55, 8.07, 25.5, 80.7]
    box: {x: 1e-5, y: 1e-3}
    periodic: {x: true}
    gravity: {x: 3e6}
    walls: {y_low: {temperature: 300}, y_high: {temperature: 300}}
    particles: 5000
    target_error: 0.02
