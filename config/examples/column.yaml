# Two gases thin out each at its own rate. One dense column gives the whole equation of state.

studies:
  two-gases:
    kind: column
    species: {light: {}, heavy: {mass: 2}}
  dense:
    kind: column
    particles: 1000
    width: 20
    gravity: {y: -0.1}
    bins: 80
