"""Trials of MRP against a known truth, one at a time or by the thousand."""
