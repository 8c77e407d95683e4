"""Recipes, trials and studies, run from end to end."""
