"""Built-in data sets, states and outlines."""
