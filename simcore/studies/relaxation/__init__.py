"""`kind: relaxation`."""
