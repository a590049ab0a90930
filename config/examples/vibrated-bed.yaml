# Grains on a vibrating floor. The floor heats them as fast as their collisions cool them, and they
# form an atmosphere. For nearly elastic grains, T = 8 sqrt(2) <U²> / (pi (1 - e²) 2 d s), with s
# grains per length of a floor whose mean square speed is <U²>.
studies:
  vibrated-bed:
    kind: flow
    particles: 200
    box: {x: 200, y: 600}
    periodic: {x: true}
    gravity: {y: -0.02}
    restitution: [0.9, 0.95, 0.98]
    walls: {y_low: {oscillation: {amplitude: 0.1, period: 2.5}}}
