# Carnot's cycle, between baths at temperatures of 2 and 1. Only a slow engine reaches his efficiency
# of one half, as heat needs time to pass between the gas and the walls.
studies:
  carnot:
    kind: cycle
    period: [1000, 3000, 10000, 100000]
