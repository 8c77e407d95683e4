"""Multilevel regression and poststratification."""

from mrp_core.chain import Chain, fit_chain
from mrp_core.checks.loo import compare_loo, loo
from mrp_core.checks.predictive import predictive_check
from mrp_core.compiled import is_compiled
from mrp_core.data.builtin import DATASETS, load_dataset
from mrp_core.errors import InputError
from mrp_core.estimates import Estimates
from mrp_core.fitting import Fit, fit
from mrp_core.own.reading import read_table
from mrp_core.study.trial import run_trial

__all__ = [
    "DATASETS",
    "Chain",
    "Estimates",
    "Fit",
    "InputError",
    "compare_loo",
    "fit",
    "fit_chain",
    "is_compiled",
    "load_dataset",
    "loo",
    "predictive_check",
    "read_table",
    "run_trial",
]
