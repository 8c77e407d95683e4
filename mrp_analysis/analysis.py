"""Running a recipe: prepare, fit, poststratify and calibrate, with the direct estimates beside."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from mrp_analysis.direct import with_direct_estimates
from mrp_analysis.preparation.inputs import Inputs, Source, open_inputs
from mrp_analysis.preparation.prepare import Prepared, prepare
from mrp_analysis.preparation.sample import COUNT, LINKS, TRIALS, WEIGHT
from mrp_analysis.preparation.terms import join_terms, split_terms
from mrp_analysis.preparation.totals import known_totals
from mrp_analysis.recipe import Recipe
from mrp_core.chain import Chain, fit_chain
from mrp_core.errors import InputError
from mrp_core.estimates import Estimates
from mrp_core.estimates.population import by_columns
from mrp_core.fitting import Fit, fit
from mrp_core.model.description import Progress
from mrp_data.files.reading import file_bytes
from mrp_data.geography.outlines import Outlines
from mrp_data.matching.outlines import Shapes, match_outlines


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
        key = tuple(by_columns(by))
        if (estimates := self._estimates.get(key)) is None:
            estimates = self._model.poststratify(
                self.prepared.population, count=COUNT, by=list(key) or None, **self._options
            )
            # A crossing's draws can be large, so only the latest few are kept.
            self._estimates = dict([*self._estimates.items(), (key, estimates)][-4:])
        return estimates

    def table(self, by: Sequence[str] | None = None) -> pd.DataFrame:
        """The estimates, with the survey's `raw` mean and, given weights, its `weighted` one."""
        estimates = self.estimates if by is None else self.poststratify(by)
        return with_direct_estimates(estimates.table(), list(estimates.by), self.prepared)

    def draws(self) -> pd.DataFrame:
        """A row a draw, and a column for each row of the table."""
        draws = self.estimates.draws
        names = [" / ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in draws]
        return draws.set_axis(names, axis=1)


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
    totals, notes = known_totals(inputs.totals, prepared)
    prepared = replace(prepared, notes=prepared.notes + notes)
    poststratifying: dict[str, Any] = {} if totals is None else {"calibrate": totals}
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
