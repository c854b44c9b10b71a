"""Logic that is listed row by row."""
