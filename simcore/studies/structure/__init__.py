"""`kind: structure`."""
