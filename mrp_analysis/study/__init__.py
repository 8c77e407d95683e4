"""Trials by the thousand, and what they say of the variants and the paper's claims."""
