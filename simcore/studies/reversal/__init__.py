"""`kind: reversal`."""
