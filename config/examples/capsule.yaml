# A capsule 10 cm wide, at 25 degrees to nitrogen at Mach 10 and a Knudsen number of about 0.5.
studies:
  capsule:
    kind: flow
    substance: nitrogen
    temperature: 55
    number_density: 2e19
    stream: {x: 1500}
    duration: 0.012
    reference_area: 0.007854 # of the shield
    obstacles:
      capsule:
        mesh: {file: config/meshes/capsule.ply, scale: 0.1, pitch: -25}
        temperature: 300
        moment_about: {x: 0.25} # the centre of mass, in the file's coordinates
