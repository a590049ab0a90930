"""`kind: couette`."""
