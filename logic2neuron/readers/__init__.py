"""Files and text to a Circuit or a Network, one module a format."""
