"""Boolean models of gene regulation."""
