"""What is simulated: the particles, their container, and the types of values that describe both."""
