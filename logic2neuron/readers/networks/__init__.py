"""Networks that already have weights."""
