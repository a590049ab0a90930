# The 70 degree blunt cone of Allègre, Bisch and Lengrand (1997), without its sting, in nitrogen at
# Mach 20. They measured heat fluxes of 10.2, 8.4, 6.3 and 5.1 kW/m² at 0, 6.5, 13 and 19.5 mm from
# the nose. The points are in millimetres.
studies:
  cone:
    kind: flow
    substance: nitrogen
    number_density: 3.715e20
    temperature: 13.3
    stream: {x: 1502.57}
    axisymmetric: true
    obstacles:
      cone:
        outline:
          closed: true
          scale: 0.001
          points: >-
            0,0 0.048,1.089 0.19,2.171 0.426,3.235 0.754,4.275 7.998,24.178
            8.288,24.634 8.745,24.925 9.172,25 10.056,24.634 10.422,23.75 10.422,0
        temperature: 300
