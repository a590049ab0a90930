# Argon in a closed channel 1 mm high, whose walls warm from 300 to 900 K. The gas creeps along them
# to the hot end, raises the pressure there, and flows back down the middle. The forces on the two
# ends give their pressures.
studies:
  transpiration:
    kind: flow
    substance: argon
    temperature: 600
    initial_pressure: 90
    box: {x: 0.002, y: 0.001}
    walls:
      x_low: {temperature: 300}
      x_high: {temperature: 900}
      y_low: {temperature: "0,300 0.002,900"}
      y_high: {temperature: "0,300 0.002,900"}
    target: force_x_high_x
    bins: {x: 20, y: 10}
    duration: 0.006
