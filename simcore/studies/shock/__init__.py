"""`kind: shock`."""
