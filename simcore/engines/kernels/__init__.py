"""What the kernels of several engines share, and how all are compiled."""
