"""Logic that is drawn as gates and nets."""
