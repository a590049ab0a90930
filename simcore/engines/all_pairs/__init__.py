"""The textbook algorithm, at any precision."""
