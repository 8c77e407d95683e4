"""Engines: each turns the same model description into the same kind of draws."""
