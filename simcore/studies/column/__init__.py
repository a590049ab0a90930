"""`kind: column`."""
