"""`kind: transient`."""
