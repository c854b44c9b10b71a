"""The methods that solve a network's equations."""
