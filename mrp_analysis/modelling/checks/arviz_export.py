"""A fit's draws as the labelled arrays that ArviZ reads."""

from typing import Any

import numpy as np

from mrp_analysis.modelling.checks.coefficients import (
    coefficient_draws,
    effect_draws,
    group_sd_draws,
)
from mrp_analysis.modelling.checks.loo import with_log_chances
from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_core.errors import InputError
from mrp_core.model.labels import label_of

_MOST_POINTWISE_VALUES = 20_000_000


def to_arviz(fit: SurveyFit, log_likelihood: bool | None) -> Any:
    from arviz_base import from_dict

    if fit.posterior.mean_only:
        raise InputError("A mean-only fit has no draws for ArviZ; fit without mean_only.")
    posterior: dict[str, np.ndarray] = {}
    dims: dict[str, list[str]] = {}
    coords: dict[str, Any] = {"category": list(fit.categories)} if fit.categories else {}

    def by_chain(draws: np.ndarray) -> np.ndarray:
        return np.moveaxis(draws, -1, 0).reshape(fit.posterior.chains, -1, *draws.shape[:-1])

    def add(name: str, draws: np.ndarray, *axes: str) -> None:
        name = name.replace("/", "|")  # a slash separates the nodes of the tree
        several = draws.shape[-2] > 1
        posterior[name] = by_chain(draws if several else draws[..., 0, :])
        dims[name] = [*axes, "category"] if several else [*axes]

    for name, draws in coefficient_draws(fit).items():
        add(name, draws)
    for name, draws in group_sd_draws(fit).items():
        add(f"sd({name})", draws)
    for block in filter(lambda block: block.groups, fit.model.blocks):
        axis = (block.name if block.prior.ties else ":".join(block.groups)).replace(
            "/", "|"
        ) + "_level"
        levels = zip(*(column.values() for column in block.levels.values()), strict=True)
        coords[axis] = [":".join(map(label_of, level)) for level in levels]
        add(f"effect({block.name})", effect_draws(fit, block), axis)

    groups = {"posterior": posterior}
    if fit.posterior.diverging is not None:
        groups["sample_stats"] = {"diverging": by_chain(fit.posterior.diverging)}
    if log_likelihood is None and fit.cells.has_answers:
        log_likelihood = fit.respondents * fit.draw_count <= _MOST_POINTWISE_VALUES
    if log_likelihood:
        given = fit.cells.given
        pointwise = np.empty((len(given.cells), fit.draw_count))

        def keep(rows: np.ndarray, distinct: np.ndarray, log_chances: np.ndarray) -> None:
            pointwise[rows] = log_chances[distinct]

        with_log_chances(fit, keep)
        groups["log_likelihood"] = {
            "answer": by_chain(pointwise.repeat(given.repeats.astype(int), 0))
        }
        groups["observed_data"] = {"answer": given.answers.repeat(given.repeats.astype(int))}
        dims["answer"] = ["respondent"]
    return from_dict(groups, coords=coords, dims=dims)
