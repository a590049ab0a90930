# The conductance of a pipe 20 mm wide and 100 mm long, between a chamber and a perfect pump.
# Without collisions it transmits Clausing's share, 0.191, of the molecules that enter it.
studies:
  tube:
    kind: flow
    substance: nitrogen
    temperature: 295
    axisymmetric: true
    box: {x: 0.1, y: 0.01}
    walls:
      x_low: {reservoir: {pressure: [0.001, 0.3, 1, 3]}}
      x_high: vacuum
      y_high: {temperature: 295}
