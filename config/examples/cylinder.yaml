# Argon at Mach 10 past a cylinder, at a Knudsen number of 0.25: the case of Lofthouse's thesis
# (2008), whose drag is 2.092 N/m. A mirror at y = 0 stands for the other half.
studies:
  cylinder:
    kind: flow
    substance: argon
    radius: 1.7975e-10 # these three are his molecule; without them the table's is used
    reference_temperature: 1000
    omega: 0.734
    number_density: 1.699e19
    temperature: 200
    stream: {x: 2624}
    box: {x: 1.83, y: 1.22}
    walls: {x_low: open, x_high: open, y_high: open}
    obstacles:
      body: {circle: {x: 0.915, y: 0, radius: 0.1524}, temperature: 500}
