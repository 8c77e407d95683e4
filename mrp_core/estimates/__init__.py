"""From posterior draws and a population table to estimates."""

from mrp_core.estimates.summaries import Estimates

__all__ = ["Estimates"]
