"""A fit's coefficients, group SDs and group effects, in the user's units."""

from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.estimates.prediction import PartialSum
from mrp_core.estimates.summaries import summary_table
from mrp_core.families import Ordered, Unordered
from mrp_core.model.areas import read_columns
from mrp_core.model.design import Block
from mrp_core.model.fitted import Fitted


def coefficient_draws(fit: Fitted) -> dict[str, np.ndarray]:
    """`[category, draw]` for each term outside the groups, with standardising undone."""
    standardised, extras = fit.model.split(fit.posterior.parameters)
    draws: dict[frozenset[str], np.ndarray] = {}
    names: dict[frozenset[str], str] = {}
    for block in fit.model.terms.blocks:
        for factors, times in [] if block.groups else block.predictor.in_user_units():
            term = frozenset(factors)
            names.setdefault(term, ":".join(factors) or "Intercept")
            draws[term] = draws.get(term, 0) + times * standardised[block.start].astype(float)
    named = {names[term]: by_category(fit, values) for term, values in draws.items()}
    if isinstance(family := fit.model.family, Ordered):
        for at, cutpoint in enumerate(family.cutpoints(extras)):
            named[f"cutpoint {fit.categories[at]} | {fit.categories[at + 1]}"] = cutpoint[None]
    return named


def group_sd_draws(fit: Fitted) -> dict[str, np.ndarray]:
    """`[1, draw]` for each learned SD; a slope's is per unit of its predictor."""
    terms = fit.model.terms
    scales = {block.sd: block.predictor.scale for block in terms.blocks if block.groups}
    return {
        name: fit.posterior.sds[at, None] / scales.get(at, 1.0)
        for at, name in enumerate(terms.sd_names)
    }


def effect_draws(fit: Fitted, block: Block) -> np.ndarray:
    """`[level, category, draw]` for the levels that have respondents."""
    standardised = fit.model.split(fit.posterior.parameters)[0][block.coefficients]
    return by_category(fit, standardised / block.predictor.scale)


def by_category(fit: Fitted, draws: np.ndarray) -> np.ndarray:
    """An unordered answer's effects are reported on each category's logit, summing to zero."""
    family = fit.model.family
    return family.contrasts @ draws if isinstance(family, Unordered) else draws


def effects(fit: Fitted, term: str, level: float, total: bool) -> pd.DataFrame:
    terms, areas = fit.model.terms, fit.areas
    varying = {terms.sd_names[block.sd]: block for block in terms.blocks if block.groups}
    if term not in varying:
        raise InputError(f"The model has no varying term {term!r}; it has {listed(varying, 20)}.")
    columns, draws = varying[term].levels, effect_draws(fit, varying[term])
    if total and areas and term == areas.key:
        of_area = {areas.key, *areas.provided}
        blocks = [block for block in terms.blocks if block.columns and block.columns <= of_area]
        known = np.all([pd.notna(values) for values in areas.provided.values()], axis=0)
        frame = areas.frame.loc[np.broadcast_to(known, len(areas.frame)), [term]]
        columns = read_columns(frame, of_area, "area table", areas)
        part = PartialSum(fit, blocks, columns, len(frame))
        draws = by_category(fit, part.linear(np.arange(fit.draw_count))[part.row_of_cell])
    labels = {name: columns[name].values() for name in varying[term].groups}
    return _table(fit, labels, draws, level)


def term_table(fit: Fitted, draws: dict[str, np.ndarray], level: float) -> pd.DataFrame:
    stacked = np.array(list(draws.values())) if draws else np.empty((0, 1, fit.draw_count))
    return _table(fit, {"term": np.array(list(draws), str)}, stacked, level)


def _table(fit: Fitted, labels: dict[str, Any], draws: np.ndarray, level: float) -> pd.DataFrame:
    categories = fit.categories if draws.shape[1] > 1 else ()
    return summary_table(labels, categories, draws, level, mean_only=fit.posterior.mean_only)
