"""Leave-one-respondent-out cross-validation, by Pareto-smoothed importance sampling.

See Vehtari, Gelman and Gabry (2017). Respondents are left out, not cells, so models that split the
survey into different cells can be compared.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_core.estimates.prediction import predict
from mrp_core.estimates.sums import cell_runs
from mrp_core.model.fitted import Fitted

_LARGEST_PARETO_K = 0.7
# With no ratio above this many times their mean, smoothing has no tail to work on.
_TAME_RATIO = 8.0


@dataclass(frozen=True, eq=False)
class Loo:
    elpd: float
    """The expected log probability of a new respondent's answer, summed. Higher is better."""
    se: float
    effective_parameters: float
    unreliable: int
    """Respondents whose Pareto k is above 0.7."""
    pointwise: np.ndarray = field(repr=False)
    counts: np.ndarray = field(repr=False)
    """How many respondents each pointwise value stands for."""


def loo(fit: Fitted) -> Loo:
    if fit.posterior.mean_only:
        raise InputError("Cross-validation needs a full fit; fit without mean_only.")
    cells, counts = fit.cells, fit.cells.tallies
    held_out, fitted, pareto_k = np.zeros((3, *counts.shape))
    for run, chances in answer_chances(fit):
        given = counts[run] > 0
        chances = chances[given]
        ratios = 1 / chances
        if not np.array_equal(counts[run], cells.counts[run]):  # a respondent counts by weight
            ratios = (
                ratios.astype(float) ** (cells.counts[run][given] / counts[run][given])[:, None]
            )
        pareto_k[run][given] = _smooth(ratios)
        held_out[run][given] = np.log((ratios * chances).sum(axis=1) / ratios.sum(axis=1))
        fitted[run][given] = np.log(chances.mean(axis=1))

    pointwise, people = held_out.take(cells.tally_of_answer), cells.repeats.astype(float)
    return Loo(
        *_sum_and_se(pointwise, people),
        float((counts * (fitted - held_out)).sum()),
        int(counts[pareto_k > _LARGEST_PARETO_K].sum()),
        pointwise,
        people,
    )


def compare_loo(fits: Mapping[str, Fitted]) -> pd.DataFrame:
    """Models of the same respondents, best first, with each one's paired gap to the best."""
    answers = [_answers(fit) for fit in fits.values()]
    if not fits or not all(np.array_equal(answers[0], other) for other in answers):
        raise InputError("Models can be compared only when fitted to the same rows and question.")
    scores = sorted(((name, loo(fit)) for name, fit in fits.items()), key=lambda s: -s[1].elpd)
    best = scores[0][1]
    return pd.DataFrame(
        [
            (
                name,
                score.elpd,
                score.se,
                *_sum_and_se(score.pointwise - best.pointwise, best.counts),
                score.effective_parameters,
                score.unreliable,
            )
            for name, score in scores
        ],
        columns=[
            *("model", "elpd", "se", "difference", "difference_se"),
            *("effective_parameters", "unreliable"),
        ],
    )


def answer_chances(fit: Fitted) -> Iterator[tuple[slice, np.ndarray]]:
    """Runs of the survey's cells, with the probability of every answer `[cell, answer, draw]`."""
    cells, answers = fit.cells.counts.shape
    chances = predict(fit, fit.cells.columns, cells).chances(np.arange(fit.draw_count))
    for run in cell_runs(cells, fit.draw_count // 4):
        shares = chances(run)
        if shares.shape[1] < answers:
            shares = np.concatenate([1 - shares, shares], axis=1)
        yield run, np.maximum(shares, 1e-8)


def _answers(fit: Fitted) -> np.ndarray:
    cells = fit.cells
    return np.array(
        [np.unravel_index(cells.tally_of_answer, cells.tallies.shape)[1], cells.repeats]
    )


def _smooth(ratios: np.ndarray) -> np.ndarray:
    """Smooth in place the rows of importance ratios that have a tail; returns their Pareto k."""
    pareto_k = np.zeros(len(ratios))
    if (wild := ratios.max(axis=1) > _TAME_RATIO * ratios.mean(axis=1)).any():
        from arviz_stats.base import array_stats

        # psislw takes log likelihoods, the negatives of the log ratios.
        log_weights, pareto_k[wild] = array_stats.psislw(-np.log(ratios[wild], dtype=float))
        ratios[wild] = np.exp(log_weights)
    return pareto_k


def _sum_and_se(values: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    total = float((counts * values).sum())
    return total, float(np.sqrt((counts * (values - total / counts.sum()) ** 2).sum()))
