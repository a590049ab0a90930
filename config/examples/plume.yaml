# A cold-gas thruster: nitrogen at 300 Pa expands through a conical nozzle into a vacuum.
# The throat is 0.5 mm wide, and the exit 2.5 mm.
studies:
  plume:
    kind: flow
    substance: nitrogen
    temperature: 300
    axisymmetric: true
    box: {x: 0.012, y: 0.005}
    walls:
      x_low: {reservoir: {pressure: 300}}
      x_high: vacuum
      y_high: vacuum
    obstacles:
      nozzle:
        outline:
          closed: true
          points: >-
            0,0.0007 0.0004,0.0007 0.001,0.00025 0.004,0.00125 0.004,0.0015
            0.0003,0.0015 0.0003,0.005 0,0.005
        temperature: 300
