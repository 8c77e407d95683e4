"""Scoring estimates against a truth, or against their own draws."""
