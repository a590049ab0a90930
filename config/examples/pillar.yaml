# Gravity along a periodic channel drives a gas past a hot pillar.

studies:
  pillar:
    kind: flow
    engine: dsmc
    particles: 4000
    radius: 0.05
    box: {x: 160, y: 80}
    periodic: {x: true}
    gravity: {x: 0.004}
    walls: {y_low: {temperature: 1}, y_high: {temperature: 1}}
    obstacles: {pillar: {circle: {x: 60, y: 40, radius: 12}, temperature: 2}}
