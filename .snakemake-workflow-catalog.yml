usage:
  desc: >-
    The rules call the package simcore, so first make its environment from `environment.yaml` in a
    clone. Then edit `config/config.yaml`, run `snakemake --cores 8`, and open
    `results/report.html`.
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
