"""Network to trajectories."""
