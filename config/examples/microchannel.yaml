# Nitrogen in a channel 0.4 micrometres high and 12 long, from 2 bar to 1 bar. The gas slips along
# the wall and speeds up as it expands. A mirror at y = 0 stands for the other half.
studies:
  microchannel:
    kind: flow
    substance: nitrogen
    temperature: 300
    box: {x: 1.2e-5, y: 2e-7}
    walls:
      x_low: {pressure: 2e5}
      x_high: {pressure: 1e5}
      y_high: {temperature: 300}
