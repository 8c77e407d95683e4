"""Scoring estimates against their own draws."""
