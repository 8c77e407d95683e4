"""Multilevel regression and poststratification."""

from mrp_core.data.builtin import DATASETS, load_dataset
from mrp_core.own.reading import read_table

__all__ = ["DATASETS", "load_dataset", "read_table"]
