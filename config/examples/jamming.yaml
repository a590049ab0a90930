# Disks of two sizes grow until they jam. They cannot crystallise, so the density depends only weakly
# on the rate of growth. Those that do not rattle have four contacts each, just enough to be rigid.
studies:
  jamming:
    kind: jamming
    species: {small: {radius: 0.5}, large: {radius: 0.7}}
    growth_rate: [0.001, 0.003, 0.01, 0.03]
