# A hopper. Grains that fall out of the periodic box come back in at the top. By Beverloo's law, the
# discharge rate grows as the opening, less about a diameter or two, to the power 3/2.
studies:
  hopper:
    kind: flow
    particles: 700
    box: {x: 30, y: 36}
    periodic: true
    polydispersity: 0.1
    gravity: {y: -1}
    restitution: 0.5
    friction: 0.5
    obstacles:
      floor:
        outline:
          points: "-1,0 1,0"
          scale: [12, 11.5, 11, 10]  # which leaves openings of 6, 7, 8 and 10
          y: 4
        restitution: 0.5
        friction: 0.5
