"""The keys that kinds share, sweeps, and the identity of a run. Free of numpy."""
