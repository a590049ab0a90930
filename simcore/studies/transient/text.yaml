question: How does the gas change in time?
captions:
  history: >-
    The quantities that change, averaged over replicates, within one standard error. Work and heat
    are those given to the gas. Forces are those on the walls and obstacles, averaged between frames.
  histogram: >-
    The particles in equal slabs along each axis, averaged over the replicates. Beneath staggered
    pegs, circles show the binomial distribution of a fair step to either side at each row.
  tracks: >-
    The paths of up to three particles of each species, in the first replicate of the first point.
    Each starts at the cross, and is followed across the periodic faces.
  snapshots: >-
    The first replicate, coloured by species or else by speed. Surfaces with a temperature are red,
    a moving face is grey, and a white radius shows how a rough disk has turned.
    Of a large gas, 4,000 particles at most are shown; of a sweep, the first
    four points. Solid edges are walls, dashed ones periodic and dotted ones open.
  film: The same run as a film.
