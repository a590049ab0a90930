# A gas expands into a vacuum. It cools while it rushes out, and ends at its first temperature.

studies:
  expansion:
    kind: transient
    particles: 600
    box: {x: 240, y: 60}
    region: {x: {high: 60}}
    probes: {left: {x: {high: 60}}, right: {x: {low: 180}}}
    duration: 1200
    frames: 121
