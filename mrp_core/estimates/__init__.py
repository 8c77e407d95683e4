"""From posterior draws and a population table to draws for each of its groups."""
