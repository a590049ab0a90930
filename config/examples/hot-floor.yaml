# Inelastic grains on a hot floor. The cooler they are, the more they crowd in a layer above it.

studies:
  grains:
    kind: flow
    particles: 300
    box: {x: 50, y: 100}
    periodic: {x: true}
    gravity: {y: -0.03}
    restitution: [0.9, 0.95, 0.99]
    walls: {y_low: {temperature: 1}}
