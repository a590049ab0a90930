"""`kind: compression`."""
