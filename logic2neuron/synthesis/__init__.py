"""Circuit to Network."""
