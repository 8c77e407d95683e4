"""Multilevel regression and poststratification."""

from mrp_core.data.builtin import DATASETS, load_dataset

__all__ = ["DATASETS", "load_dataset"]
