"""Files, built-in data sets and geography, and matching their labels to each other."""
