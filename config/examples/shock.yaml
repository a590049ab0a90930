# The thickness of a shock in argon, beside Alsmeyer's measurements. At each Mach number the molecule
# is fitted to the temperatures in the shock.
studies:
  shock:
    kind: shock
    substance: argon
    temperature: 300
    mach: [1.5, 2, 3.8, 9]
