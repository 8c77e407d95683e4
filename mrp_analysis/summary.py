"""Draws as a table of means and intervals."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed

RESULT_COLUMNS = ("estimate", "sd", "lower", "upper", "respondents", "population")
_RUN_VALUES = 2**17
_SHOWN: dict[str, Any] = {"index": False, "float_format": "{:.3f}".format}
_SHOWN["formatters"] = dict.fromkeys(("respondents", "population"), "{:,.0f}".format)


def check_group_names(by: Collection[str], categories: Sequence[str]) -> None:
    if taken := {*by} & {*RESULT_COLUMNS, *(["category"] if categories else [])}:
        raise InputError(f"The results have their own column {listed(taken)}; rename yours.")


def summary_table(
    labels: dict[str, Any],
    categories: Sequence[str],
    draws: np.ndarray,
    level: float,
    *,
    mean_only: bool = False,
    **more: np.ndarray,
) -> pd.DataFrame:
    """Mean, SD and central interval of `draws[row, category, draw]`, a line for each of the two.

    `labels` and `more` hold a value for each row, or for each row and category.
    """
    if not 0 < level < 1:
        raise InputError(f"An interval's level lies between 0 and 1, such as 0.9, not {level}.")
    rows, width, _ = draws.shape
    flat = draws.reshape(rows * width, draws.shape[2])

    def lines(values: Any) -> Any:
        if isinstance(values, list):  # NumPy would turn mixed labels into text
            return [value for value in values for _ in range(width)]
        values = np.asarray(values)
        return values.flatten() if values.ndim > 1 else values.repeat(width)

    table = {name: lines(values) for name, values in labels.items()}
    if categories:
        table["category"] = np.tile(categories, rows)
    if mean_only:
        summaries = np.vstack([flat.mean(axis=1, dtype=float), np.full((3, len(flat)), np.nan)])
    else:
        # A run at a time, since each step would otherwise copy all the draws.
        runs = np.array_split(flat, flat.size // _RUN_VALUES + 1)
        summaries = np.hstack([_summarise(run, level) for run in runs])
    table |= dict(zip(("estimate", "sd", "lower", "upper"), summaries, strict=True))
    return pd.DataFrame(table | {name: lines(values) for name, values in more.items()}, copy=False)


def _summarise(draws: np.ndarray, level: float) -> np.ndarray:
    """Each row's mean, SD and interval ends. `np.quantile` is far slower than a full sort."""
    last = draws.shape[1] - 1
    ranks, part = np.divmod(last * np.array([1 - level, 1 + level]) / 2, 1)
    ordered, below = np.sort(draws), ranks.astype(int)
    ends = (1 - part) * ordered[:, below] + part * ordered[:, np.minimum(below + 1, last)]
    # The draws of a group of two or three people can be so lopsided as to leave out their mean.
    means = draws.mean(axis=1, dtype=float)
    lower, upper = np.minimum(ends[:, 0], means), np.maximum(ends[:, 1], means)
    return np.vstack([means, draws.std(axis=1, dtype=float), lower, upper])


class Shown(ABC):
    """A result that prints, at a prompt or in a notebook, as a caption over a table."""

    _most_rows = 10

    def __repr__(self) -> str:
        caption, table = self._summary()
        return "\n".join([*caption, table.to_string(max_rows=self._most_rows, **_SHOWN)])

    def _repr_html_(self) -> str:
        caption, table = self._summary()
        rows = table.to_html(max_rows=self._most_rows, **_SHOWN)
        return f"<p>{'<br>'.join(map(escape, caption))}</p>{rows}"

    @abstractmethod
    def _summary(self) -> tuple[list[str], pd.DataFrame]: ...
