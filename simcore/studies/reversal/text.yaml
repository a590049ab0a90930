question: For how long does the gas return to its start, when every velocity is reversed?
question_if_swept:
  engine: Which engines return to their start, when every velocity is reversed?
  bits: How much reversible time does each bit of precision buy?
  perturbation: Does the gas still return, if one particle is moved at the turn?
captions:
  pictures: >-
    The start, the turn and the return of the first replicate, to scale. Particles are coloured by
    where they start, and one that is moved at the turn is orange. Spheres are seen along z.
  film: The same echoes as a film.
  return_error: >-
    The median distance from the start after an echo. Each collision multiplies an error, so it
    grows exponentially until it is the size of the box. The reversible time is where it passes the
    threshold.
  against_particles: >-
    The reversible time against the number of particles. At the same density a larger gas takes
    longer to leave its corner, so it collides more in the same time.
  against_bits: >-
    The reversible time against the precision of the arithmetic. Each bit halves the round-off, and
    buys the time in which chaos doubles it again.
  against_perturbation: >-
    The reversible time when one particle is moved at the turn. A displacement ten times smaller
    only adds the time in which chaos multiplies it by ten.
  growth_rates: >-
    The growth rate of the return error, beside that of the difference between twin trajectories
    that are never reversed. Over short times both can differ from the Lyapunov exponent of the gas
    that fills its box: a gas in its corner collides more often, and a new error takes a while to
    reach its full rate of growth.
  entropy: >-
    Entropy of the positions, and H of the velocities, through the longest echo that returned:
    both retrace their path, and the entropy falls. Where none returned, the longest of all is shown,
    and they stay in equilibrium.
  spread: >-
    How one displacement spreads through the longest echo. A particle is affected once it is half
    that displacement away from where it would have been. In DSMC only a particle's cell matters,
    so a small displacement seldom spreads.
