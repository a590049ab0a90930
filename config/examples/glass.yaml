# Disks of two sizes do not crystallise. As they get denser, each stays caged for longer.
# The densest two are flagged: their structure outlives the run, which is what makes a glass.
studies:
  glass:
    kind: structure
    particles: 400
    species: {small: {radius: 0.5}, large: {radius: 0.7}}
    polydispersity: 0.05
    placement: compressed
    packing_fraction: [0.6, 0.72, 0.76, 0.78]
    replicates: 1
    relax: 200
    duration: 1600
    lag_time: 100
    sample_time: 10
