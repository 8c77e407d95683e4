"""The priors that a fit really used, in the user's units, beside what the data made of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtri, ndtri

from mrp_analysis.modelling.checks.coefficients import group_sd_draws, term_table
from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_analysis.modelling.user_priors import user_unit
from mrp_core.errors import listed
from mrp_core.model import priors

_QUANTILES = (np.arange(999) + 0.5) / 999


class _Term(NamedTuple):
    name: str
    words: str
    prior: np.ndarray
    """Values that are as good as draws from it."""
    posterior: np.ndarray


def prior_table(fit: SurveyFit, level: float) -> pd.DataFrame:
    terms = list(_terms(fit))
    table = term_table(fit, {term.name: term.posterior[None] for term in terms}, level)
    ends = np.array([np.quantile(t.prior, [0.5, (1 - level) / 2, (1 + level) / 2]) for t in terms])
    for at, name in enumerate(("prior_estimate", "prior_lower", "prior_upper")):
        table.insert(at + 1, name, ends[:, at])
    return table.drop(columns="sd")


def describe_priors(fit: SurveyFit) -> list[str]:
    alike: dict[str, list[str]] = {}
    for term in _terms(fit):
        alike.setdefault(term.words, []).append(term.name)
    lines = [f"{', '.join(names)}: {words}." for words, names in alike.items()]
    for block in fit.model.blocks:
        ties = block.prior.ties
        if block.path:
            over = f" by {block.path.unit}" if block.path.unit else ""
            lines.append(f"{block.name} is a path{over}, on which near levels are alike.")
        elif ties:
            islands = np.delete(block.levels[block.groups[0]].levels.labels, ties.pairs)
            alone = f" These have none: {listed(islands)}." if len(islands) else ""
            lines.append(f"In {block.name}, neighbours are alike.{alone}")
        elif np.ptp(block.prior.by_level):
            lines.append(
                f"In {block.name}, a level's SD goes as its size to the power "
                f"−{priors.SIZE_POWER}, so small ones may differ more."
            )
    return lines + fit.model.family.describe_priors()


def _terms(fit: SurveyFit) -> Iterator[_Term]:
    """Coefficients are at the average of the other predictors, and on their first axis."""
    model, family, sds = fit.model, fit.model.family, group_sd_draws(fit)
    coefficients, normal = model.split(fit.posterior.parameters)[0], ndtri(_QUANTILES)
    for block, start in model.starts.items():
        if block.groups or block.first_axis:
            continue
        unit, learned = user_unit(block, family), block.prior.learned[0]
        origin = 0 if block.predictor.factors else family.origin
        mean, sd = origin + unit * block.prior.mean, unit * block.prior.by_axis[0]
        words, prior = f"normal with mean {mean:.4g} and SD {sd:.3g}", mean + sd * normal
        if learned:
            words = f"normal with mean 0 and SD sd({learned.name}), for a change of two SDs"
            prior = sd * np.outer(normal[4::9], _lengths(learned)[4::9]).ravel()
        yield _Term(block.name, words, prior, origin + unit * coefficients[start, 0].astype(float))
    for each, draws in zip(model.learned, fit.posterior.sds, strict=True):
        unit = sds[each.name][0, 0] / draws[0]
        shape = f"Student t with {each.degrees:g} degrees of freedom and"
        shape = "normal with" if each.degrees == priors.NORMAL else shape
        shape = (
            f"half {shape}" if each.dimensions == 1 else f"the length of a two-dimensional {shape}"
        )
        words = f"{shape} scale {unit * each.scale:.3g}"
        yield _Term(f"sd({each.name})", words, unit * _lengths(each), sds[each.name][0])


def _lengths(sd: priors.LearnedSd) -> np.ndarray:
    return sd.scale * np.sqrt(sd.dimensions * fdtri(sd.dimensions, sd.degrees, _QUANTILES))
