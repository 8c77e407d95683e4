"""The core for a user's own DataFrames: what is checked first, and what a result can be asked."""
