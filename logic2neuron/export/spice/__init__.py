"""SPICE decks, and running simulators on them."""
