"""`kind: cycle`."""
