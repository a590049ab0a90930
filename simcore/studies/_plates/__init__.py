"""What `couette` and `fourier` share: a gas between two plates."""
