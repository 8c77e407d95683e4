"""A fit's coefficients, group SDs and group effects, in the user's units."""

from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_analysis.summary import summary_table
from mrp_core.errors import InputError, listed
from mrp_core.estimates.prediction import PartialSum
from mrp_core.model.areas import read_columns
from mrp_core.model.terms import Block


def coefficient_draws(fit: SurveyFit) -> dict[str, np.ndarray]:
    """`[category, draw]` for each term outside the groups, with standardising undone."""
    model = fit.model
    standardised, extras = model.split(fit.posterior.parameters)
    draws: dict[frozenset[str], np.ndarray] = {}
    names: dict[frozenset[str], str] = {}
    for block, start in model.starts.items():
        for factors, times in [] if block.groups else block.predictor.in_user_units():
            term = frozenset(factors)
            names.setdefault(term, ":".join(factors) or "Intercept")
            draws[term] = draws.get(term, 0) + times * standardised[start].astype(float)
    named = {names[term]: model.family.effects(values) for term, values in draws.items()}
    if "Intercept" in named:
        named["Intercept"] += model.family.origin
    return named | model.family.own_coefficients(extras, fit.categories)


def group_sd_draws(fit: SurveyFit) -> dict[str, np.ndarray]:
    """`[1, draw]` for each learned SD; a slope's is per unit of its predictor."""
    model = fit.model
    units = {sd: b.predictor.scale for b in model.blocks if b.groups for sd in b.prior.learned}
    return {
        sd.name: draws[None] * model.family.unit / units.get(sd, 1.0)
        for sd, draws in zip(model.learned, fit.posterior.sds, strict=True)
    }


def effect_draws(fit: SurveyFit, block: Block) -> np.ndarray:
    """`[level, category, draw]` for the levels that have respondents."""
    start = fit.model.starts[block]
    standardised = fit.model.split(fit.posterior.parameters)[0][start : start + block.size]
    return fit.model.family.effects(standardised / block.predictor.scale)


def effects(fit: SurveyFit, term: str, level: float, total: bool) -> pd.DataFrame:
    model, areas = fit.model, fit.areas
    varying = {block.name: block for block in model.blocks if block.groups}
    if term not in varying:
        raise InputError(f"The model has no varying term {term!r}; it has {listed(varying, 20)}.")
    columns, draws = varying[term].levels, effect_draws(fit, varying[term])
    if total and areas and [term] == list(areas.keys):
        of_area = {term, *areas.provided}
        blocks = [block for block in model.blocks if block.columns and block.columns <= of_area]
        known = np.all([pd.notna(values) for values in areas.provided.values()], axis=0)
        frame = areas.frame.loc[np.broadcast_to(known, len(areas.frame)), [term]]
        columns = read_columns(frame, of_area, "area table", areas)
        part = PartialSum(fit, blocks, columns, len(frame))
        linear = part.linear(model.split(fit.posterior.parameters)[0], np.arange(fit.draw_count))
        draws = model.family.effects(linear[part.row_of_cell])
    labels = {name: columns[name].values() for name in varying[term].groups}
    return _table(fit, labels, draws, level)


def term_table(fit: SurveyFit, draws: dict[str, np.ndarray], level: float) -> pd.DataFrame:
    stacked = np.array(list(draws.values())) if draws else np.empty((0, 1, fit.draw_count))
    return _table(fit, {"term": np.array(list(draws), str)}, stacked, level)


def _table(fit: SurveyFit, labels: dict[str, Any], draws: np.ndarray, level: float) -> pd.DataFrame:
    categories = fit.categories if draws.shape[1] > 1 else ()
    return summary_table(labels, categories, draws, level, mean_only=fit.posterior.mean_only)
