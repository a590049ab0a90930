question: Where is each particle, and how fast does it move, at time t?
captions:
  snapshots: >-
    The particles to scale, coloured by species or else by speed. Spheres are seen along z. Of a large gas, 4,000
    particles at most are shown; of a sweep, the first four points.
  film: The same run as a film.
