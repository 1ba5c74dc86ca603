"""Topics, transforms and parameters, for any of the nodes."""
