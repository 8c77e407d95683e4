"""Running a recipe: prepare, fit, poststratify and calibrate, with the direct estimates beside."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.chain import Chain, fit_chain
from mrp_core.data.outlines import Outlines
from mrp_core.errors import InputError
from mrp_core.estimates import Estimates
from mrp_core.fitting import Fit, fit
from mrp_core.model.description import Progress
from mrp_core.own.inputs import Inputs, Source, open_inputs
from mrp_core.own.prepare import COUNT, LINKS, TRIALS, WEIGHT, Prepared, prepare, respondents
from mrp_core.own.reading import file_bytes
from mrp_core.own.recipe import Recipe
from mrp_core.own.shapes import Shapes, match_outlines
from mrp_core.own.terms import join_terms, split_terms
from mrp_core.own.totals import known_totals


@dataclass(eq=False)
class Analysis:
    """A fitted recipe. `recipe` has every default filled in, and is the one to save."""

    recipe: Recipe
    wording: str  # the question's label in the file, or else its column
    prepared: Prepared
    fits: Sequence[Fit]  # one, or the three of a chain
    _model: Fit | Chain
    _options: dict[str, Any]
    _shapes: Shapes | None
    _estimates: dict[tuple[str, ...], Estimates] = field(default_factory=dict)

    @property
    def estimates(self) -> Estimates:
        return self.poststratify(self.recipe.by)

    @property
    def is_calibrated(self) -> bool:
        return "calibrate" in self._options

    @cached_property
    def outlines(self) -> tuple[Outlines | None, list[str]]:
        """The areas' outlines if there are any, and sentences on those that did not match."""
        if (area := self.prepared.area) is None:
            return None, []
        return match_outlines(
            list(self.prepared.population[area].cat.categories), area, self._shapes
        )

    def poststratify(self, by: Sequence[str] | None) -> Estimates:
        """Estimates for any crossing of `prepared.groups`, or with none for everyone."""
        key = (by,) if isinstance(by, str) else tuple(by or ())
        if key not in self._estimates:
            self._estimates[key] = self._model.poststratify(
                self.prepared.population, count=COUNT, by=list(key) or None, **self._options
            )
        return self._estimates[key]

    def table(self, by: Sequence[str] | None = None) -> pd.DataFrame:
        """The estimates, with the survey's `raw` mean and, given weights, its `weighted` one."""
        estimates = self.estimates if by is None else self.poststratify(by)
        table, survey = estimates.table(), self.prepared.survey
        keys = list(estimates.by)
        groups = table[keys].drop_duplicates() if keys else table[[]].iloc[:1]
        rows, places = np.zeros(len(survey), dtype=int), np.zeros(len(table), dtype=int)
        if keys:
            index = pd.MultiIndex.from_frame(groups)
            rows, places = (
                index.get_indexer(pd.MultiIndex.from_frame(t[keys])) for t in (survey, table)
            )

        def sums(values: np.ndarray) -> np.ndarray:
            return np.bincount(rows + 1, values, len(groups) + 1)[1:][places]

        yes, base = self._shares()
        weights = {"raw": 1.0} | (
            {"weighted": survey[WEIGHT].to_numpy()} if WEIGHT in survey else {}
        )
        for name, weight in weights.items():
            said = sum(
                sums(values * weight) * (answer is None or table["category"] == answer)
                for answer, values in yes.items()
            )
            total = sums(base * weight)
            table[name] = said / np.where(total > 0, total, np.nan)
        return table

    def draws(self) -> pd.DataFrame:
        """A row a draw, and a column for each row of the table."""
        draws = self.estimates.draws
        names = [" / ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in draws]
        return draws.set_axis(names, axis=1)

    def _shares(self) -> tuple[dict[str | None, np.ndarray], np.ndarray]:
        """Each row's part in the top of each answer's share, and in the bottom."""
        survey, question, chain = self.prepared.survey, self.recipe.question, self.recipe.chain
        answers = survey[question.column]
        if question.family != "binary":
            return {a: (answers == a).to_numpy(float) for a in question.order}, respondents(survey)
        base = respondents(survey)
        if chain:
            voted, major = (survey[link].to_numpy() for link in LINKS)
            among = {"adults": True, "voters": voted == 1, "two_party": major == 1}[chain.among]
            base = base * among * ((voted == 0) | (major == 0) | answers.notna().to_numpy())
        return {None: answers.fillna(0).to_numpy()}, base


def run_recipe(
    recipe: Recipe | str | Path,
    *,
    survey: Source | None = None,
    population: Source | None = None,
    margins: Source | None = None,
    areas: Source | Sequence[Source] | None = None,
    totals: Source | None = None,
    outlines: str | Path | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Run a recipe, or a saved one, on files, DataFrames or the names of ready data sets.

    Any source that is not given is the one that the recipe names, looked for beside its file.
    """
    folder = Path()
    if not isinstance(recipe, Recipe):
        folder, recipe = Path(recipe).parent, read_recipe(recipe)
    inputs = open_inputs(
        recipe.files,
        folder,
        survey=survey,
        population=population,
        margins=margins,
        areas=areas,
        totals=totals,
        outlines=outlines,
    )
    return analyse(inputs, recipe, progress)


def read_recipe(path: str | Path) -> Recipe:
    return Recipe.from_json(file_bytes(path), Path(path).name)


def analyse(inputs: Inputs, recipe: Recipe, progress: Progress | None = None) -> Analysis:
    if inputs.survey is None:
        raise InputError("Give a survey first.")
    prepared = prepare(inputs.survey, inputs.read_population(recipe), recipe)
    recipe = prepared.recipe.changed(files=inputs.names())
    poststratifying: dict[str, Any] = {}
    if (totals := known_totals(inputs.totals, prepared)) is not None:
        poststratifying["calibrate"] = totals
    fitting: dict[str, Any] = {
        "areas": prepared.areas,
        "engine": recipe.engine,
        "seed": recipe.seed,
        "weights": WEIGHT if recipe.weights and recipe.weights_in_model else None,
        "progress": progress,
    }
    formula = str(recipe.formula)
    model: Fit | Chain
    if recipe.chain:
        links = [join_terms(link, split_terms(formula)) for link in LINKS]
        model = fit_chain([*links, formula], prepared.survey, skip_blanks=True, **fitting)
        poststratifying["among"] = recipe.chain.among
    else:
        trials = TRIALS if recipe.question.trials else None
        model = fit(
            formula, prepared.survey, family=recipe.question.family, trials=trials, **fitting
        )
    fits = model.fits if isinstance(model, Chain) else [model]
    column = str(recipe.question.column)
    wording = inputs.survey.codebook(column).question or column
    return Analysis(recipe, wording, prepared, fits, model, poststratifying, inputs.outlines)
