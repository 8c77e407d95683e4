"""Making tables agree: labels, bands and populations."""
