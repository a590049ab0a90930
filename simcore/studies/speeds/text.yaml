question: How are speeds distributed?
captions:
  speed_distributions: >-
    Histograms of the speed in the steady state. The lines are Maxwell's law at each temperature, with
    no fitted parameter.
  collapse: >-
    The same histograms with speeds in thermal units. Beneath is their distance from the exact law
    for an isolated gas of this size, which tends to Maxwell's.
  equipartition: >-
    The temperature of each species, from its mean kinetic energy, over that of the gas.
