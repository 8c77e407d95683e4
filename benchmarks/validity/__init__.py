"""Bias, error and coverage under the defaults, against a known truth."""
