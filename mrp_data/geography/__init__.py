"""US states, and the outlines of areas."""
