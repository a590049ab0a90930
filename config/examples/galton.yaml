# A Galton board. Grains bounce down through ten rows of pegs and into bins, which they fill nearly
# as a binomial distribution does.
studies:
  galton:
    kind: transient
    particles: 60
    radius: 0.2
    temperature: 0.001
    box: {x: 34, y: 60}
    region: {x: {low: 16.5, high: 17.5}, y: {low: 33}}
    gravity: {y: -1}
    restitution: 0.2
    walls: {y_low: {restitution: 0.2}}
    obstacles:
      pegs:
        circle: {x: 0, y: 14, radius: 0.75}
        restitution: 0.1
        repeat: {x: 18, y: 10, spacing: 2, staggered: true}
      bins: {outline: {points: "2,0 2,12"}, restitution: 0.2, repeat: {x: 16, spacing: 2}}
    bins: 17
    duration: 70
    replicates: 10
