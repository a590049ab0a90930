"""DSMC's steps on an NVIDIA GPU. Of these modules, only `mirror` is loaded without one.

No result depends on the order in which threads run. Atomic operations only count, the particles
of a cell are put in a fixed order, and each random stream and each row of a tally has one thread.
"""
