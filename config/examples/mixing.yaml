# A hot light gas and a cold heavy one, side by side, mix and come to one temperature.

studies:
  mixing:
    kind: transient
    particles: 800
    box: {x: 120, y: 60}
    species:
      light: {temperature: 2, region: {x: {high: 60}}}
      heavy: {mass: 4, temperature: 0.5, region: {x: {low: 60}}}
    probes: {right: {x: {low: 60}}}
    duration: 1500
