"""`kind: cooling`."""
