# Two gases thin out each at its own rate. One dense column gives the whole equation of state.

studies:
  two-gases:
    kind: column
    species: {light: {}, heavy: {mass: 2}}
  dense:
    kind: column
    width: 12
    gravity: {y: -0.125}
    bins: 80
    relax: 3000
    duration: 10000
