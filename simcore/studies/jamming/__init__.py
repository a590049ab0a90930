"""`kind: jamming`."""
