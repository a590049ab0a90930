# A hopper. Grains that fall out of the periodic box come back in at the top. By Beverloo's law, the
# discharge rate grows as the opening, less about a diameter or two, to the power 3/2.
studies:
  hopper:
    kind: flow
    particles: 700
    box: {x: 30, y: 50}
    periodic: true
    polydispersity: 0.1
    gravity: {y: -1}
    restitution: 0.5
    friction: 0.5
    obstacles:
      floor:
        outline:
          points: ["-12,4 12,4", "-11,4 11,4", "-10,4 10,4", "-9,4 9,4"]
        restitution: 0.5
        friction: 0.5
    relax: 40
    duration: 200
    replicates: 1
