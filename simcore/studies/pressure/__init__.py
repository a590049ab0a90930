"""`kind: pressure`."""
