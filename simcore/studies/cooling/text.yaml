question: How does an inelastic gas cool?
captions:
  cooling: >-
    The temperature against time and against collisions, with one standard error. The lines are
    Haff's law for a gas that stays uniform. Vortices and clusters hold energy back, and lift the
    points above them.
