"""A trial: an analysis of a sample from a data set, which also knows the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.analysis import Analysis, fit_prepared
from mrp_analysis.metrics import accuracy, interval_accuracy
from mrp_analysis.preparation.prepare import Prepared
from mrp_analysis.recipe import Recipe
from mrp_analysis.target import Target, find_target
from mrp_core.estimates.population import By, by_columns
from mrp_core.families import FamilyName
from mrp_core.fitting import Engine, check_engine_and_seed
from mrp_core.model.description import Progress
from mrp_core.model.formula import parse_formula
from mrp_core.model.variants import default_variant
from mrp_data.dataset import Dataset


@dataclass(eq=False, repr=False, kw_only=True)
class Trial(Analysis):
    """Its tables have a `truth` column, and its estimates can be scored."""

    target: Target

    @property
    def sample(self) -> pd.DataFrame:
        return self.prepared.survey

    @property
    def population(self) -> pd.DataFrame:
        return self.prepared.population

    @cached_property
    def metrics(self) -> dict[str, float]:
        return self.score()

    def score(self, answers: Sequence[str] = ()) -> dict[str, float]:
        """Accuracy over states in every period, for the total of `answers` or else for each answer.

        `error_reduction` is against raw means, where there are any.
        """
        table = self.table(self.target.keys, answers=answers)
        width = table["category"].nunique() if "category" in table else 1
        estimate, raw, truth, lower, upper = (
            table[column].to_numpy(float).reshape(-1, width)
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
        metrics |= interval_accuracy(lower, upper, truth)
        unknown = ["coverage"] if self.estimates.mean_only else []
        unknown += [] if self.estimates.are_shares else ["congruence", "incongruence"]
        return metrics | dict.fromkeys(metrics if np.isnan(truth).all() else unknown, np.nan)

    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        caption, table = super()._summary()
        error, raw = self.metrics["mean_error"], self.metrics["raw_error"]
        score = f"Mean error against the truth: {error:.3f}, and for raw means {raw:.3f}."
        return caption if np.isnan(error) else [*caption, score], table

    def _comparisons(self, table: pd.DataFrame, by: list[str], answers: Sequence[str]) -> dict:
        if self.target.data.survey_is_population:
            truth = self._means(table, by, self.target.respondents, answers)
        else:
            truth = self.target.truth[table["state"]].to_numpy() if by == ["state"] else np.nan
        return super()._comparisons(table, by, answers) | {"truth": truth}


def run_trial(
    data: Dataset,
    question: str,
    variant: str | None = None,
    size: int | None = 1000,
    sample: int = 1,
    *,
    seed: int = 1,
    poll: str | None = None,
    **options: Any,
) -> Trial:
    """Fit a variant to sample number `sample` of `size` respondents, or to all with None.

    The sample depends on neither the variant nor the engine, and is the one that `run_study`
    draws with the same `seed`. A survey of several years gives `size` respondents in each.
    `options` are those of `fit_sample`.

    >>> trial = mrp.run_trial(mrp.load_dataset("cces-2016"), "trump_vote", "baseline+pres_vote")
    >>> trial.metrics["mean_error"] < trial.metrics["raw_error"]
    True
    """
    target = find_target(data, question, poll)
    rows = target.draw(size, sample, seed)
    return fit_sample(target, rows, variant or default_variant(data), seed=sample, **options)


def fit_sample(
    target: Target,
    rows: pd.DataFrame,
    variant: str,
    *,
    by: By = None,
    seed: int = 1,
    family: FamilyName | None = None,
    engine: Engine = "fast",
    mean_only: bool = False,
    priors: Mapping[str, Any] | None = None,
    prior_width: float = 1.0,
    progress: Progress | None = None,
) -> Trial:
    """A trial on any rows of `target.respondents`, however they were chosen.

    The variant gains any terms that a breakdown `by` needs. `family` can have a
    scale's order ignored, and the priors are as in `fit`. A sample of a survey that stands in for
    its population estimates that population's own mean; the whole survey, or a `mean_only` fit,
    estimates the expected one.
    """
    check_engine_and_seed(engine, seed)
    data, by = target.data, by_columns(target.keys if by is None else by)
    formula, groups = target.model(variant, by)
    parsed = parse_formula(formula)
    name = target.question.name
    question: dict = {"column": name, "family": target.question.modelled_as(family)}
    if target.question.kind.has_categories:
        question["order"] = list(rows[name].cat.categories)
    elif target.question.kind.are_shares:
        question |= {"yes": [1], "no": [0]}
    files = {"survey": data.title, "population": data.title}
    options: dict = {"engine": engine, "seed": seed}
    options |= {"priors": priors or {}, "prior_width": prior_width}
    recipe = {"question": question, "formula": formula, "by": by, "files": files, **options}
    left_out = {"no answer": target.unanswered, "not sampled": len(target.respondents) - len(rows)}
    prepared = Prepared(
        recipe=Recipe.checked(recipe),
        survey=rows,
        population=target.population(parsed.columns, rows),
        areas=target.areas,
        groups=[*target.keys, *groups, *(["region"] if "region" in data.areas else [])],
        area="state",
        period=data.period,
        count="n",
        rows=len(rows) + sum(left_out.values()),
        left_out={reason: count for reason, count in left_out.items() if count},
        notes=list(data.notes),
        neighbours=data.neighbours if parsed.spatial else None,
    )
    is_sample = data.survey_is_population and len(rows) < len(target.respondents)
    return Trial(
        prepared,
        target.question.title,
        *fit_prepared(prepared, mean_only=mean_only, progress=progress),
        {"finite": is_sample and not mean_only},
        partial(fit_sample, target, rows, variant, family=family, mean_only=mean_only, **options),
        can_add_terms=True,
        target=target,
    )
