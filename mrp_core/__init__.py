"""Multilevel regression and poststratification."""

from mrp_core.chain import Chain, fit_chain
from mrp_core.checks.loo import compare_loo, loo
from mrp_core.checks.predictive import predictive_check
from mrp_core.compiled import is_compiled
from mrp_core.data.builtin import DATASETS, load_dataset
from mrp_core.data.large_survey import survey_dataset
from mrp_core.errors import InputError
from mrp_core.estimates import Estimates
from mrp_core.fitting import Fit, fit
from mrp_core.own.analysis import run_recipe
from mrp_core.own.example import write_example
from mrp_core.own.reading import read_table
from mrp_core.own.recipe import Recipe
from mrp_core.study.claims import judge_claims
from mrp_core.study.comparison import compare_variants
from mrp_core.study.dpsp import derive_dpsp
from mrp_core.study.runner import run_study
from mrp_core.study.trial import run_trial

__all__ = [
    "DATASETS",
    "Chain",
    "Estimates",
    "Fit",
    "InputError",
    "Recipe",
    "compare_loo",
    "compare_variants",
    "derive_dpsp",
    "fit",
    "fit_chain",
    "is_compiled",
    "judge_claims",
    "load_dataset",
    "loo",
    "predictive_check",
    "read_table",
    "run_recipe",
    "run_study",
    "run_trial",
    "survey_dataset",
    "write_example",
]
