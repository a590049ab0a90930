"""`kind: transport`."""
