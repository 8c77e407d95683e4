"""Leave-one-respondent-out cross-validation, by Pareto-smoothed importance sampling.

See Vehtari, Gelman and Gabry (2017). Respondents are left out, not cells, so models that split the
survey into different cells can be compared.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mrp_analysis.modelling.checks.expected import predict_sample
from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_core.errors import InputError
from mrp_core.estimates.sums import cell_runs
from mrp_core.model.columns import cross_codes
from mrp_core.parallel import for_each

_LARGEST_PARETO_K = 0.7
# With no ratio above this many times their mean, smoothing has no tail to work on.
_TAME_RATIO = 8.0


@dataclass(frozen=True, eq=False)
class Loo:
    """A model's `elpd` with its `se`, its `effective_parameters`, and a count of `unreliable`."""

    elpd: float
    """The expected log probability of a new respondent's answer, summed. Higher is better."""
    se: float
    effective_parameters: float
    unreliable: int
    """Respondents whose Pareto k is above 0.7."""
    pointwise: np.ndarray = field(repr=False)
    counts: np.ndarray = field(repr=False)
    """How many respondents each pointwise value stands for."""

    def __repr__(self) -> str:
        return (
            f"Leaving out each of {self.counts.sum():,.0f} respondents: elpd {self.elpd:,.1f} "
            f"(SE {self.se:,.1f}; higher is better), {self.effective_parameters:,.1f} effective "
            f"parameters, {self.unreliable:,} with a Pareto k above {_LARGEST_PARETO_K}."
        )


def loo(fit: SurveyFit) -> Loo:
    """How well a model predicts each respondent from the others, without fitting it again.

    >>> data = mrp.load_dataset("cces-2016")
    >>> poll = data.survey.dropna(subset="liberal").sample(1000, random_state=1)
    >>> mrp.loo(mrp.fit("liberal ~ (1|race) + (1|state)", poll))
    Leaving out each of 1,000 respondents: elpd -... (SE ...; higher is better), ...
    """
    if fit.posterior.mean_only:
        raise InputError("Cross-validation needs a full fit; fit without mean_only.")
    people = fit.cells.given.repeats.astype(float)
    held_out, fitted, pareto_k = np.zeros((3, len(people)))

    def score(rows: np.ndarray, distinct: np.ndarray, log_chances: np.ndarray) -> None:
        # A respondent counts by weight, taken as the mean of those who answer alike.
        weighted = np.bincount(distinct, fit.cells.given.weights[rows] * people[rows])
        weights = weighted / np.bincount(distinct, people[rows])
        highest, lowest = log_chances.max(axis=1), log_chances.min(axis=1, keepdims=True)
        chances = np.exp(log_chances - highest[:, None])
        ratios = np.exp((lowest - log_chances) * weights[:, None].astype(chances.dtype)) + 1e-30
        pareto_k[rows] = _smooth(ratios)[distinct]
        left_out = (ratios * chances).sum(axis=1) / ratios.sum(axis=1)
        held_out[rows] = (highest + np.log(left_out))[distinct]
        fitted[rows] = (highest + np.log(chances.mean(axis=1)))[distinct]

    with_log_chances(fit, score)
    unreliable = int(people[pareto_k > _LARGEST_PARETO_K].sum())
    parameters = float(people @ (fitted - held_out))
    return Loo(*_sum_and_se(held_out, people), parameters, unreliable, held_out, people)


def compare_loo(fits: Mapping[str, SurveyFit]) -> pd.DataFrame:
    """Models of the same respondents, best first, with each one's paired gap to the best.

    >>> data = mrp.load_dataset("cces-2016")
    >>> poll = data.survey.dropna(subset="liberal").sample(1000, random_state=1)
    >>> fits = {name: mrp.fit(f"liberal ~ (1|{name})", poll) for name in ("sex", "party")}
    >>> mrp.compare_loo(fits)["model"].tolist()
    ['party', 'sex']
    """
    answers = [(fit.cells.given.answers, fit.cells.given.repeats) for fit in fits.values()]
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


def with_log_chances(
    fit: SurveyFit, use: Callable[[np.ndarray, np.ndarray, np.ndarray], None]
) -> None:
    """`use` gets runs of the answers, which distinct one each is, and theirs `[distinct, draw]`."""
    cells, (cell_of_row, answers, *_) = fit.cells, fit.cells.given
    values, codes = np.unique(answers, return_inverse=True)
    coded = [(cell_of_row.astype(np.int64), len(cells.counts)), (codes, len(values))]
    distinct, examples = cross_codes(coded, len(codes))
    order = distinct.argsort(kind="stable")
    firsts = np.append(0, np.bincount(distinct).cumsum())
    expected = predict_sample(fit, cells.columns, len(cells.counts)).chances(
        np.arange(fit.draw_count)
    )

    def work(run: slice) -> None:
        rows, cell = order[firsts[run.start] : firsts[run.stop]], coded[0][0][examples[run]]
        of_cells = expected(slice(cell[0], cell[-1] + 1))
        log_chances = fit.model.family.log_chances(of_cells, cell - cell[0], answers[examples[run]])
        use(rows, distinct[rows] - run.start, log_chances)

    runs = cell_runs(len(examples), fit.draw_count // 4)
    for_each(work, runs, operations=8 * len(examples) * fit.draw_count)


def _smooth(ratios: np.ndarray) -> np.ndarray:
    """Smooth in place the rows of importance ratios that have a tail; returns their Pareto k."""
    pareto_k = np.zeros(len(ratios))
    if (wild := ratios.max(axis=1) > _TAME_RATIO * ratios.mean(axis=1)).any():
        from arviz_stats.base import array_stats

        # psislw takes log likelihoods, the negatives of the log ratios.
        with np.errstate(divide="ignore", invalid="ignore"):
            log_weights, k = array_stats.psislw(-np.log(ratios[wild], dtype=float))
        # An outlier's few largest ratios dwarf the rest, which leaves no tail to fit.
        is_fitted = np.isfinite(log_weights).all(axis=1) & ~np.isnan(k)
        ratios[wild] = np.where(is_fitted[:, None], np.exp(log_weights), ratios[wild])
        pareto_k[wild] = np.where(is_fitted, k, np.inf)
    return pareto_k


def _sum_and_se(values: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    total = float((counts * values).sum())
    return total, float(np.sqrt((counts * (values - total / counts.sum()) ** 2).sum()))
