"""The claims of Lax and Phillips (2013), each judged by the interval of a paired difference."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from mrp_analysis.study.comparison import Interval, by_sample, over_questions
from mrp_analysis.study.design import YARDSTICKS
from mrp_analysis.study.results import succeeded
from mrp_core.model.variants import PARTS, split_variant

PAPER_SIZE = 1000
NEGLIGIBLE = 0.001  # a tenth of a point
REPRODUCED, CONTRADICTED = "reproduced", "contradicted"
INCONCLUSIVE, NOT_TESTABLE = "inconclusive", "not testable"

Parts = frozenset[str]
# Whether the difference of one variant from another bears on a claim.
Pairing = Callable[[Parts, Parts], bool]
Expectation = Literal["lower", "higher", "not lower", "not higher", "same"]


@dataclass(frozen=True)
class Claim:
    text: str
    paper: str
    pairing: Pairing
    expect: Expectation
    metric: str = "median_error"  # the error that the paper's text reports


def _predictors(parts: Parts) -> Parts:
    return parts.difference(PARTS)


def _adds(*added: str, to_baseline: bool | None = None) -> Pairing:
    def pairing(variant: Parts, reference: Parts) -> bool:
        in_place = to_baseline is None or to_baseline == (not reference)
        return in_place and reference < variant and variant - reference <= {*added}

    return pairing


def _adds_predictor(number: int) -> Pairing:
    """The variant is the baseline with this many state predictors, one more than the other."""
    return lambda variant, reference: (
        variant == _predictors(variant)
        and reference < variant
        and (len(reference), len(variant)) == (number - 1, number)
    )


def _swaps_predictor(variant: Parts, reference: Parts) -> bool:
    return len(variant) == len(reference) == 1 and len(_predictors(variant | reference)) == 2


def _swaps_in_dpsp(variant: Parts, reference: Parts) -> bool:
    return variant == {"dpsp"} and _swaps_predictor(variant, reference)


_FIRST, _SECOND = _adds_predictor(1), _adds_predictor(2)
_RELIGION = _adds("religion", to_baseline=True)
_INTERACTIONS = _adds("paired", "quad", "state_race", "state_all")
_SLIGHT = "A few hundredths of a point"

CLAIMS = (
    Claim("One state predictor lowers error", "Down 0.2 points", _FIRST, "lower"),
    Claim("One state predictor raises correlation", "Up 0.06", _FIRST, "higher", "correlation"),
    Claim(
        "Presidential vote helps", "In 57% of runs", _adds("pres_vote", to_baseline=True), "lower"
    ),
    Claim("Which predictor hardly matters", "Little difference", _swaps_predictor, "same"),
    Claim("DPSP is no worse than the others", "Weakly best", _swaps_in_dpsp, "not higher"),
    Claim("DPSP lowers the fitted state SD", "No figure", _swaps_in_dpsp, "lower", "state_sd"),
    Claim("A second predictor does not help", "Helps in half the runs", _SECOND, "not lower"),
    Claim("A second predictor widens intervals", "No figure", _SECOND, "higher", "width"),
    Claim("Religion lowers the baseline's error", "Down a third of a point", _RELIGION, "lower"),
    Claim("Religion raises its correlation", "Up 0.09", _RELIGION, "higher", "correlation"),
    Claim(
        "Religion adds nothing to other variants",
        "No difference",
        _adds("religion", to_baseline=False),
        "not lower",
    ),
    Claim("Income does not help", _SLIGHT, _adds("income"), "not lower"),
    Claim("Region does not help", _SLIGHT, _adds("region"), "not lower"),
    Claim("Linear terms do not help", _SLIGHT, _adds("linear"), "not lower"),
    Claim("Interactions do not help", _SLIGHT, _INTERACTIONS, "not lower"),
    Claim(
        "Dropping demographics hurts", "No figure", _adds("race_only", "no_demographics"), "higher"
    ),
)


def verdict(difference: Interval, expect: Expectation) -> str:
    """Where an interval lies against what a claim expects of it."""
    _, lower, upper = difference
    if np.isnan(difference.estimate):
        return NOT_TESTABLE
    low, high = {
        "lower": (-np.inf, 0),
        "higher": (0, np.inf),
        "not lower": (-NEGLIGIBLE, np.inf),
        "not higher": (-np.inf, NEGLIGIBLE),
        "same": (-NEGLIGIBLE, NEGLIGIBLE),
    }[expect]
    if low < lower and upper < high:
        return REPRODUCED
    return CONTRADICTED if upper < low or high < lower else INCONCLUSIVE


def judge_claims(runs: pd.DataFrame) -> pd.DataFrame:
    """A row a claim: the paper's figure, this study's difference and interval, and the verdict.

    Variants are compared at the study's size that is nearest the paper's 1,000. `share_lower` is
    the share of paired runs in which the metric fell.
    """
    models = succeeded(runs)[lambda table: ~table["variant"].isin(YARDSTICKS)]
    size = min(models["size"].unique(), key=lambda size: abs(size - PAPER_SIZE), default=0)
    rows = [_judge(claim, models[models["size"] == size]) for claim in CLAIMS]
    easing = _shrinkage_change(models, size)
    paper = "0.51 at n = 1,000; 0.79 on the whole survey"
    rows.append(_row("Shrinkage eases with sample size", paper, "shrinkage", easing, "higher"))
    return pd.DataFrame(rows)


def _judge(claim: Claim, runs: pd.DataFrame) -> dict[str, object]:
    values = by_sample(runs, claim.metric) if claim.metric in runs else pd.DataFrame()
    parts = {name: frozenset(split_variant(name)) - {"baseline"} for name in values}
    differences = [
        (values[variant] - values[reference]).dropna()
        for pair in combinations(values, 2)
        for variant, reference in (pair, pair[::-1])
        if claim.pairing(parts[variant], parts[reference])
    ]
    if differences and claim.expect == "same":
        # Every pair must be close, so the one that reaches furthest from zero decides.
        differences = [max(differences, key=_reach)]
    pooled = pd.concat(differences) if differences else pd.Series()
    return _row(claim.text, claim.paper, claim.metric, pooled, claim.expect)


def _reach(differences: pd.Series) -> tuple[bool, float]:
    interval = over_questions(differences)
    return interval.lower > NEGLIGIBLE, float(np.fmax(interval.upper, interval.estimate))


def _shrinkage_change(runs: pd.DataFrame, size: int) -> pd.Series:
    """The baseline's shrinkage at the largest size, less that at `size` or else the smallest."""
    baseline = runs[runs["variant"] == "baseline"]
    means = baseline.groupby(["question", "size"])["shrinkage"].mean().unstack()
    if means.shape[1] < 2:
        return pd.Series()
    start = size if size in means.columns[:-1] else means.columns[0]
    return (means.iloc[:, -1] - means[start]).dropna()


def _row(
    text: str, paper: str, metric: str, differences: pd.Series, expect: Expectation
) -> dict[str, object]:
    found = over_questions(differences) if len(differences) else Interval(np.nan, np.nan, np.nan)
    return {
        "claim": text,
        "paper": paper,
        "metric": metric,
        "difference": found.estimate,
        "lower": found.lower,
        "upper": found.upper,
        "share_lower": (differences < 0).mean(),
        "verdict": verdict(found, expect),
    }
