# A thin gas leaks through a slit. The fast particles find it first, so those that stay are colder.

studies:
  effusion:
    kind: transient
    engine: [edmd, dsmc]
    particles: 400
    radius: 0.1
    box: {x: 200, y: 100}
    region: {x: {low: 0, high: 100}}
    obstacles:
      lower: {outline: {points: "100,0 100,48"}}
      upper: {outline: {points: "100,52 100,100"}}
    probes: {left: {x: {high: 100}}, right: {x: {low: 100}}}
    duration: 12000
