"""Which of the things a researcher can see in a fit say how accurate it is."""

import numpy as np
import pandas as pd

from mrp_analysis.study.comparison import SAMPLE, over_questions
from mrp_analysis.study.design import YARDSTICKS
from mrp_analysis.study.results import succeeded

FIT_MEASURES = {
    "expected_error": "Expected error",
    "width": "Interval width",
    "state_sd": "Fitted state SD",
    "estimate_sd": "SD of the estimates",
    "raw_distance": "Distance from the raw means",
    "raw_correlation": "Correlation with the raw means",
    "loo": "LOO score per respondent",
    "loo_gain": "LOO gain over the national mean",
    "effective_parameters": "Effective parameters",
}
_RESAMPLES = 200


def rank_fit_measures(runs: pd.DataFrame, metric: str = "mean_error") -> pd.DataFrame:
    """Rank correlations of each measure with a metric, strongest first. Give it one sample size.

    `across` is over all runs, and says whether a measure tells a hard question from an easy one;
    its interval resamples questions. `within` is among the variants fitted to one sample, and
    says whether the measure picks the better model.
    """
    models = succeeded(runs)[lambda table: ~table["variant"].isin(YARDSTICKS)]
    rows = []
    for name, title in FIT_MEASURES.items():
        pairs = models.set_index(SAMPLE)[[name, metric]].dropna() if name in models else models[:0]
        if len(pairs) > 2:
            rows.append((name, title, *_across(pairs), *_within(pairs)))
    columns = ["measure", "title", "across", "across_lower", "across_upper"]
    table = pd.DataFrame(rows, columns=[*columns, "within", "within_lower", "within_upper"])
    return table.sort_values("across", key=abs, ascending=False, ignore_index=True)


def _moments(ranks: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    x, y = ranks.iloc[:, 0], ranks.iloc[:, 1]
    terms = pd.DataFrame({"n": 1.0, "x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y})
    return terms.groupby(level=by).sum()


def _correlation(moments: np.ndarray) -> np.ndarray:
    n, x, y, xx, yy, xy = moments.T
    with np.errstate(invalid="ignore", divide="ignore"):
        return (n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y))


def _across(pairs: pd.DataFrame) -> tuple[float, float, float]:
    moments = _moments(pairs.rank(), ["question"]).to_numpy()
    count = len(moments)
    resamples = np.random.default_rng(0).multinomial(count, [1 / count] * count, _RESAMPLES)
    spread = pd.Series(_correlation(resamples @ moments)).quantile([0.05, 0.95])
    lower, upper = spread if count > 1 else (np.nan, np.nan)
    return float(_correlation(moments.sum(axis=0))), lower, upper


def _within(pairs: pd.DataFrame) -> tuple[float, float, float]:
    moments = _moments(pairs.groupby(level=SAMPLE).rank(), SAMPLE)
    return over_questions(pd.Series(_correlation(moments.to_numpy()), moments.index))
