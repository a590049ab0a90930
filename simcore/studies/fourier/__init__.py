"""`kind: fourier`."""
