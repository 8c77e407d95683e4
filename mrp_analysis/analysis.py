"""The one result: prepared tables, the model fitted to them, and its estimates for any groups."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from mrp_analysis.breakdown import tells_apart
from mrp_analysis.direct import direct_base, group_sums, mean_answers
from mrp_analysis.election import election_model
from mrp_analysis.modelling.chain import Chain, fit_chain
from mrp_analysis.modelling.estimates import Estimates
from mrp_analysis.modelling.fit import Fit, fit
from mrp_analysis.modelling.periods import over_periods
from mrp_analysis.preparation.files import prepare_files
from mrp_analysis.preparation.inputs import Inputs
from mrp_analysis.preparation.prepare import Prepared
from mrp_analysis.preparation.sample import LINKS, TRIALS, WEIGHT, respondents
from mrp_analysis.preparation.terms import join_terms, split_terms
from mrp_analysis.preparation.time import find_period
from mrp_analysis.recipe import Recipe
from mrp_analysis.summary import Shown
from mrp_core.errors import InputError
from mrp_core.estimates.population import By, by_columns
from mrp_core.model.description import Progress
from mrp_core.model.labels import label_of
from mrp_data.files.labels import as_number
from mrp_data.files.shapes import Shapes
from mrp_data.files.table import Table
from mrp_data.matching.outlines import MatchedOutlines, match_outlines

_TABLES_KEPT = 4


@dataclass(eq=False, repr=False)
class Analysis(Shown):
    """A fitted recipe. `recipe` has every default filled in, and is the one to save.

    With a trend, estimates that are not by `period` are for one period, `at`.

    >>> mrp.write_example(".")
    >>> analysis = mrp.run_recipe("recipe.json")
    >>> list(analysis.table("sex")["sex"])
    ['Female', 'Male']
    """

    prepared: Prepared
    wording: str  # the question's label in the file, or else its column
    model: Fit | Chain
    seconds: float  # taken to fit it
    options: dict[str, Any]  # of the model's `poststratify`
    refit: Callable[..., Any]  # the same analysis, `by` other groups
    can_add_terms: bool  # the user did not write its formula
    shapes: Shapes | None = None
    _tables: dict[tuple, pd.DataFrame] = field(default_factory=dict, init=False)
    _most_rows = 6

    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        question, prepared = self.recipe.question, self.prepared
        measure = "" if question.has_categories else f" ({question.measure})"
        groups = f"by {' and '.join(self.recipe.by)}" if self.recipe.by else "for everyone"
        if self.period and self.period not in self.estimates.by:
            groups += f" in {label_of(self.at)}"
        caption = [
            f"{self.wording}{measure}: estimates and 90% intervals {groups}, from "
            f"{len(prepared.survey):,} of {prepared.rows:,} rows.",
            f"Model: {self.fit.formula}",
            self.fit.diagnostic.verdict,
        ]
        return caption, self.table()

    @property
    def recipe(self) -> Recipe:
        return self.prepared.recipe

    @property
    def fits(self) -> Sequence[Fit]:
        """One, or the three of a chain."""
        return self.model.fits if isinstance(self.model, Chain) else [self.model]

    @property
    def fit(self) -> Fit:
        return self.fits[-1]

    @property
    def period(self) -> str | None:
        """The column of time, if there is a trend."""
        return self.prepared.period

    @cached_property
    def periods(self) -> list[Any]:
        """The periods that can be estimated, in order."""
        if self.period is None:
            return []
        known = self.prepared.population
        if self.period not in known:
            known = over_periods(self.fit, known.head(1), self.period)
        return list(known[self.period].drop_duplicates().sort_values())

    @property
    def at(self) -> Any:
        """The period of any estimates that are not by period."""
        return find_period(self.periods, self.recipe.time.at) if self.period else None

    @cached_property
    def estimates(self) -> Estimates:
        return self._poststratify(by_columns(self.recipe.by))

    @cached_property
    def outlines(self) -> MatchedOutlines:
        """The areas' outlines if there are any, and sentences on those that did not match."""
        if (area := self.prepared.area) is None:
            return MatchedOutlines(None, [])
        areas = list(self.prepared.population[area].cat.categories)
        return match_outlines(areas, area, self.shapes, self.recipe.outline_names)

    def including(self, by: By, progress: Progress | None = None) -> Self:
        """This analysis if it can be broken down `by` these, or else one that is fitted for it."""
        by, prepared = by_columns(by), self.prepared
        of_areas = (prepared.area, self.period, *(() if prepared.areas is None else prepared.areas))
        crossed = [name for name in by if name not in of_areas]
        is_lacking = not set(by) <= {*prepared.groups, self.period}
        if self.can_add_terms and len(crossed) > 1:
            is_lacking |= not tells_apart(str(self.recipe.formula), crossed, prepared.population)
        is_as_fitted = set(by) <= set(by_columns(self.recipe.by))
        return self.refit(by=by, progress=progress) if is_lacking and not is_as_fitted else self

    def poststratify(self, by: By) -> Estimates:
        """Estimates for any crossing of the population's variables, or with none for everyone."""
        analysis, by = self.including(by), by_columns(by)
        if analysis is not self or by == by_columns(self.recipe.by):
            return analysis.estimates
        return self._poststratify(by)

    def table(self, by: By = None, level: float = 0.9, answers: Sequence[str] = ()) -> pd.DataFrame:
        """The estimates, with the survey's `raw` mean and, given weights, its `weighted` one.

        `answers` are added up into one share, in place of a line for each. An election's areas
        also have the `probability` of coming first.
        """
        by = by_columns(self.recipe.by if by is None else by)
        if (analysis := self.including(by)) is not self:
            return analysis.table(None, level, answers)
        if (table := self._tables.get(key := (tuple(by), level, tuple(answers)))) is None:
            estimates = self.poststratify(by)
            table = (estimates.combine(answers) if answers else estimates).table(level)
            table = table.assign(**self._comparisons(table, by, answers))
            if self.recipe.election and by == [self.prepared.area] and not answers:
                chances = estimates.win_probabilities()["probability"].to_numpy()
                table["probability"] = chances if estimates.categories else chances[1::2]
            if table["respondents"].isna().any():  # the model pools these groups completely
                rows = self._with_area_columns(self.prepared.survey, by)
                sizes = respondents(rows) * self._is_then(rows, by)
                table["respondents"] = group_sums(table, by, rows)(sizes)
            self._tables = dict([*self._tables.items(), (key, table)][-_TABLES_KEPT:])
        return table.copy()

    def win_probabilities(self) -> pd.DataFrame:
        """Each answer's chance of coming first in each area, allowing for polling error."""
        return self._of_areas.win_probabilities().replace({"category": self._sides})

    def seats(self, level: float = 0.9) -> pd.DataFrame:
        """Each answer's total of seats, with its interval and its chance of a majority."""
        seats = self._of_areas.seats(self.prepared.seat_weights, level)
        return seats.replace({"category": self._sides})

    def seat_draws(self) -> pd.DataFrame:
        """A row a draw, and a column of seats for each answer."""
        return self._of_areas.seat_draws(self.prepared.seat_weights).rename(columns=self._sides)

    @cached_property
    def _of_areas(self) -> Estimates:
        return self.poststratify(self.prepared.area)

    @property
    def _sides(self) -> dict[str, str]:
        """The answers that a two-way race's yes and no stand for, if they are words."""
        yes, no = self.recipe.question.yes, self.recipe.question.no
        are_named = yes and no and all(as_number(answer) is None for answer in (*yes, *no))
        return {"Yes": " or ".join(yes), "No": " or ".join(no)} if are_named else {}

    def fit_formula(self, formula: str, progress: Progress | None = None) -> Fit:
        """Another model on the very same rows, as LOO needs, under the default priors."""
        prepared = replace(self.prepared, recipe=self.recipe.changed(formula=formula, priors={}))
        return replace(self, model=fit_prepared(prepared, progress=progress)[0]).fit

    def draws(self) -> pd.DataFrame:
        """A row a draw, and a column for each row of the table."""
        draws = self.estimates.draws
        names = [" / ".join(map(label_of, c if isinstance(c, tuple) else [c])) for c in draws]
        return draws.set_axis(names, axis=1)

    def _poststratify(self, by: list[str]) -> Estimates:
        self.prepared.check_breakdown(by)
        population, options = self._with_area_columns(self.prepared.population, by), self.options
        then = {self.period: self.at} if self.period else {}
        totals = [
            each if self.period in each else each.assign(**then)
            for each in options.get("calibrate", ())
        ]
        options = options | ({"calibrate": totals} if totals else {})
        is_one_period = bool(then) and self.period not in by
        # A finite target is of the whole population, and other periods' totals bear on this one.
        if (
            is_one_period
            and not options.get("finite")
            and all(self._is_then(each, by).all() for each in totals)
        ):
            population = population[self._is_then(population, by)].assign(**then)
        # `prepare` has made the core's checks already, and asked the user about any doubt.
        vouched = [*self.fit.formula.columns, *by]
        by = [*then, *by] if is_one_period else by
        estimates = self.model.poststratify(
            population, self.prepared.count, by, vouched=vouched, **options
        )
        if is_one_period:
            estimates = _of_period(estimates, str(self.period), self.at)
        election = self.recipe.election
        return estimates.with_polling_error(*election.error) if election else estimates

    def _is_then(self, rows: pd.DataFrame, by: list[str]) -> np.ndarray:
        """Which rows are of the period that estimates `by` these are for."""
        if self.period in by or self.period not in rows:
            return np.ones(len(rows), bool)
        return (rows[self.period] == self.at).to_numpy()

    def _comparisons(self, table: pd.DataFrame, by: list[str], answers: Sequence[str]) -> dict:
        """The columns to set beside a table of estimates."""
        survey = self.prepared.survey
        means = partial(self._means, table, by, survey, answers, base=direct_base(self.prepared))
        weighted = {"weighted": means(weights=survey[WEIGHT])} if WEIGHT in survey else {}
        return {"raw": means()} | weighted

    def _means(
        self, table: pd.DataFrame, by: list[str], rows: pd.DataFrame, answers: Sequence, **how: Any
    ) -> Any:
        said, rows = rows[self.recipe.question.column], self._with_area_columns(rows, by)
        how["weights"] = how.get("weights", 1.0) * self._is_then(rows, by)
        return mean_answers(table, by, rows, said.isin(answers) if answers else said, **how)

    def _with_area_columns(self, rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
        """Rows with any grouping of `by`, such as region, that only the table of areas holds."""
        areas, area = self.prepared.areas, self.prepared.area
        if areas is None or not (
            lacking := [c for c in by if c in areas and c not in (*rows, self.period)]
        ):
            return rows
        return rows.join(areas.drop_duplicates(area).set_index(area)[lacking], on=area)


def _of_period(estimates: Estimates, period: str, at: Any) -> Estimates:
    groups = dict(estimates.groups)
    rows = np.flatnonzero([each == at for each in groups.pop(period)])
    held = vars(estimates).items()
    arrays: dict[str, Any] = {name: x[rows] for name, x in held if isinstance(x, np.ndarray)}
    groups = {name: [labels[row] for row in rows] for name, labels in groups.items()}
    sharing = estimates.sharing.of_groups(rows)
    return replace(estimates, groups=groups, sharing=sharing, **arrays)


def analyse(inputs: Inputs, recipe: Recipe, progress: Progress | None = None) -> Analysis:
    """Run a recipe's `question` on files that are open."""
    if inputs.survey is None:
        raise InputError("Give a survey first.")
    prepared = prepare_files(inputs, inputs.read_population(recipe), recipe, {})
    return analyse_prepared(inputs, recipe, prepared, progress)


def analyse_prepared(
    inputs: Inputs, recipe: Recipe, prepared: Prepared, progress: Progress | None = None
) -> Analysis:
    """Fit the tables that a recipe made of its files. It reads none, so any thread may call it."""
    options: dict[str, Any] = {"calibrate": prepared.totals} if prepared.totals else {}
    recipe = with_trend_kept(recipe, prepared.period)
    if recipe.chain:
        options["among"] = recipe.chain.among
    column = str(prepared.recipe.question.column)
    return Analysis(
        prepared,
        cast(Table, inputs.survey).codebook(column).question or column,
        *fit_prepared(prepared, progress=progress),
        options,
        refit=lambda by, progress: analyse(inputs, recipe.changed(by=by), progress),
        can_add_terms=not split_terms(recipe.formula or ""),
        shapes=inputs.outlines,
    )


def with_trend_kept(recipe: Recipe, period: str | None) -> Recipe:
    """The recipe, so that a default model that found a trend has it for any other groups too."""
    is_default = period and not split_terms(recipe.formula or "")
    return recipe.changed(time=recipe.time.changed(column=period)) if is_default else recipe


def fit_prepared(prepared: Prepared, **options: Any) -> tuple[Fit | Chain, float]:
    """The model that the tables' recipe describes, and the seconds that it took to fit."""
    recipe, start = prepared.recipe, time.perf_counter()
    question, (formula, areas) = recipe.question, election_model(prepared)
    weights = WEIGHT if recipe.weights and recipe.weights_in_model else None
    options.update(areas=areas, engine=recipe.engine, seed=recipe.seed, weights=weights)
    options.update(priors=recipe.priors, prior_width=recipe.prior_width)
    options.update(neighbours=prepared.neighbours, standing=prepared.standing)
    options.update(family=question.family, vouched=[str(question.column)])
    model: Fit | Chain
    if recipe.chain:
        terms = split_terms(str(recipe.formula))
        links = [join_terms(link, terms) for link in LINKS if link in prepared.survey]
        model = fit_chain([*links, formula], prepared.survey, skip_blanks=True, **options)
    else:
        trials = TRIALS if question.trials else None
        model = fit(formula, prepared.survey, trials=trials, **options)
    return model, time.perf_counter() - start
