"""Sections of pages. Each takes a fit or its estimates, so built-in and users' data share them."""
