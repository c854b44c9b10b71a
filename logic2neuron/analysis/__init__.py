"""Questions about a finished network."""
