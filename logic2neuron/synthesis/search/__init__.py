"""Local search on a network of threshold neurons, compiled by numba."""
