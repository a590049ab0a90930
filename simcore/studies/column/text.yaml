question: How does a gas thin out with height?
captions:
  column: >-
    Left: the density, with one standard error. The dashed line falls as exp(−m g y / T), and is
    set to meet the thin gas. Right: the pressure in each slab is the weight above it, so one column
    gives the equation of state. The layers next to the floor are left out.
