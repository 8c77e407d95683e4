"""One trial: draw a sample, fit a variant, poststratify, and compare with the truth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np
import pandas as pd

from mrp_analysis.target import ALL_POLLS, Target, find_target
from mrp_core.errors import InputError, listed
from mrp_core.estimates import Estimates
from mrp_core.estimates.population import by_columns
from mrp_core.fitting import Engine, Fit, fit
from mrp_core.model.description import Progress
from mrp_core.model.formula import parse_formula
from mrp_core.model.variants import default_variant, variant_formula
from mrp_core.study.metrics import accuracy, interval_accuracy
from mrp_data.dataset import DEMOGRAPHICS, Dataset


@dataclass(frozen=True, eq=False)
class Trial:
    target: Target
    variant: str
    formula: str
    sample: pd.DataFrame
    fit: Fit
    mean_only: bool
    refit: Callable[..., "Trial"]

    @property
    def finite(self) -> bool:
        """Whether intervals are for the mean of a finite population, part of which was sampled."""
        target = self.target
        return target.data.survey_is_population and len(self.sample) < len(target.respondents)

    @property
    def population(self) -> pd.DataFrame:
        return self.target.population([*DEMOGRAPHICS, *self.fit.formula.columns])

    def poststratify(self, by: str | Sequence[str] | None = "state") -> Estimates:
        """Estimates for any crossing of the data set's cell variables.

        A variable that the variant lacks is added to it, in a second fit to the same sample.
        """
        columns = by_columns(by)
        trial = self.including(columns)
        population = self.target.population(trial.fit.formula.columns)
        finite = self.finite and not self.mean_only
        return trial.fit.poststratify(population, "n", columns, finite=finite)

    def including(self, by: Sequence[str]) -> "Trial":
        """This trial, or one whose model also has those of `by` that this one lacks."""
        if _with_breakdown(self.formula, self.target, by) == self.formula:
            return self
        return self.refit(by=by)

    @cached_property
    def estimates(self) -> Estimates:
        return self.poststratify("state")

    def table(self, by: str | Sequence[str] = "state", level: float = 0.9) -> pd.DataFrame:
        """The estimates, beside the sample's `raw` shares and the `truth`, where they exist."""
        columns = by_columns(by)
        by_state = columns == ["state"]
        table = (self.estimates if by_state else self.poststratify(columns)).table(level)
        keys = table.set_index([*columns, "category"] if "category" in table else columns).index
        target = self.target
        table = table.assign(raw=target.shares(self.sample, columns).reindex(keys).to_numpy())
        if by_state:
            return table.assign(truth=target.truth.reindex(keys).to_numpy())
        if not target.data.survey_is_population:
            return table.assign(truth=np.nan)
        truth = target.shares(target.respondents, columns)
        return table.assign(truth=truth.reindex(keys).to_numpy())

    @cached_property
    def state_table(self) -> pd.DataFrame:
        """`table()`, made once and shared, so not to be changed."""
        return self.table()

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Accuracy over states. `error_reduction` is against raw means, where there are any."""
        table = self.state_table
        if "category" in table:
            table = table.sort_values(["state", "category"])
        states = table["state"].nunique()
        estimate, raw, truth, lower, upper = (
            table[column].to_numpy(float).reshape(states, -1)
            for column in ("estimate", "raw", "truth", "lower", "upper")
        )
        sampled = ~np.isnan(raw)
        raw_error = float(np.abs(raw - truth)[sampled].mean())
        error = float(np.abs(estimate - truth)[sampled].mean())
        metrics = accuracy(estimate, truth) | {
            "raw_error": raw_error,
            "error_reduction": 1 - error / raw_error if raw_error else np.nan,
            "truth_noise": self.target.truth_noise,
        }
        if self.mean_only:
            return metrics | {"coverage": np.nan, "width": np.nan}
        return metrics | interval_accuracy(lower, upper, truth)


def run_trial(
    data: Dataset,
    question: str,
    variant: str | None = None,
    size: int | None = 1000,
    sample: int = 1,
    *,
    seed: int = 1,
    poll: str | None = None,
    family: Literal["unordered"] | None = None,
    engine: Engine = "fast",
    mean_only: bool = False,
    progress: Progress | None = None,
) -> Trial:
    """Fit a variant to sample number `sample` of `size` respondents, or to all with None.

    The sample depends on neither the variant nor the engine, and is the one that `run_study`
    draws with the same `seed`. `family` can have a scale's order ignored.
    """
    target = find_target(data, question, poll)
    return fit_sample(
        target,
        target.draw(size, sample, seed),
        variant or default_variant(data),
        seed=sample,
        family=family,
        engine=engine,
        mean_only=mean_only,
        progress=progress,
    )


def fit_sample(
    target: Target,
    rows: pd.DataFrame,
    variant: str,
    *,
    by: Sequence[str] = (),
    seed: int = 1,
    family: Literal["unordered"] | None = None,
    engine: Engine = "fast",
    mean_only: bool = False,
    progress: Progress | None = None,
) -> Trial:
    """A trial on any rows of `target.respondents`, however they were chosen."""
    formula = variant_formula(variant, target.data, target.question.name)
    if target.poll == ALL_POLLS:
        formula += " + (1|poll)"
    formula = _with_breakdown(formula, target, by)
    fitted = fit(
        formula,
        rows,
        areas=target.data.areas,
        family="binary" if target.question.family == "binary" else family or "ordered",
        engine=engine,
        seed=seed,
        mean_only=mean_only,
        progress=progress,
    )
    refit = partial(
        fit_sample,
        target,
        rows,
        variant,
        seed=seed,
        family=family,
        engine=engine,
        mean_only=mean_only,
    )
    return Trial(target, variant, formula, rows, fitted, mean_only, refit)


def _with_breakdown(formula: str, target: Target, by: Sequence[str]) -> str:
    """The formula with an effect for each cell variable of `by` that it cannot tell apart."""
    cells, modelled = target.data.population, parse_formula(formula).columns
    for name in target.data.cell_variables:
        if name not in by or name in modelled:
            continue
        if name == target.question.same_as:
            raise InputError(
                f"{listed([target.question.name])} is made from {name}, so it cannot be broken "
                f"down by {name}."
            )
        # The 1988 model has sex as the number `female`.
        if cells.groupby([c for c in modelled if c in cells])[name].nunique().max() > 1:
            formula += f" + (1|{name})"
    return formula
