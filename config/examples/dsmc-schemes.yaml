# How DSMC's error in the shear stress depends on the particles per cell. docs/dsmc.md discusses it.
#
#     snakemake --cores 8 --configfile config/examples/dsmc-schemes.yaml

studies:
  # No time counter against majorant frequency, in cells of the usual width. With few particles
  # `ntc` seems the better only because two errors cancel: a shorter `time_step` shows it.
  schemes:
    kind: couette
    knudsen: 0.1
    cells_per_free_path: 3
    particles_per_cell: [0.5, 2, 8, 32]
    scheme: [ntc, majorant]
    pair_diagnostics: true

  # Cells that are too wide on purpose, so the report warns of them. How much do sub-cells repair?
  subcells:
    kind: couette
    knudsen: 0.1
    cells_per_free_path: 1
    particles_per_cell: [2, 8, 32, 128]
    subcells: [1, adaptive]
    pair_diagnostics: true
