"""Taking measurements, estimating their errors, and reading them back."""
