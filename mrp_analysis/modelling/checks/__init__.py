"""Looking inside a fit: its coefficients, how well it predicts, and its draws for ArviZ."""
