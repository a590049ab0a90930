# A gas expands into a vacuum. It cools while it rushes out, and warms where it is stopped.

studies:
  expansion:
    kind: transient
    particles: 600
    box: {x: 240, y: 60}
    region: {x: {high: 60}}
    probes: {left: {x: {high: 60}}, right: {x: {low: 180}}}
    duration: 300
