"""Motifs: known functions and loops, kept as formula files, and the search for them."""
