"""`kind: speeds`."""
