# A 3U CubeSat with four panels, in atomic oxygen at 300 km, against its pitch. The flow is
# free-molecular, so the box hugs the body. The panels turn its nose back into the stream.
studies:
  cubesat:
    kind: flow
    substance: O
    temperature: 976
    number_density: 5.4e14
    stream: {x: 7730}
    reference_area: 0.01 # one end of the bus
    target_error: 0.005
    obstacles:
      sat:
        mesh: {file: config/meshes/cubesat.stl, scale: 0.001, pitch: {from: 0, to: 90, count: 7}}
        temperature: 300
        energy_accommodation: 0.9
