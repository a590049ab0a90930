"""`kind: evolve`."""
