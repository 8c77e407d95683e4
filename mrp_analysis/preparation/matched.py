"""A survey's variables matched to a population: the work that all its questions share."""

from functools import cached_property

import numpy as np
import pandas as pd

from mrp_analysis.preparation.cells import build_cells, share_values
from mrp_analysis.preparation.checks import check_ages, check_order, check_repeats
from mrp_analysis.preparation.sample import Sample
from mrp_analysis.preparation.time import Timeline, read_timeline
from mrp_analysis.preparation.variables import Variable, find_variables
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError, Remedy
from mrp_core.model.formula import Formula
from mrp_data.files.table import Table
from mrp_data.matching.choices import Match
from mrp_data.matching.levels import relabelled
from mrp_data.matching.population import Population
from mrp_data.meaning.words import is_period


class Matched:
    """The variables in the population's labels. Its `tables` are built when first asked for."""

    def __init__(
        self, survey: Table, population: Population, formula: Formula, recipe: Recipe
    ) -> None:
        self._survey, self._population, self._recipe = survey, population, recipe
        time = self.time = read_timeline(survey, population, formula, recipe)
        self._dated = [name for name in formula.columns if name in population.dated]
        if population.dated and not time:
            raise InputError(
                f"{next(iter(population.dated.values()))[0].name} has more than one row for an "
                "area, each for a period, but the model has no trend. Keep one period's rows.",
                Remedy("time"),
            )
        timed = [time.name, *self._dated] if time else []
        self.variables, self.by = find_variables(survey, population, formula, recipe, timed)
        if time and time.source:
            self.variables.append(
                Variable(time.name, time.source, None, Match(), False, False, True)
            )
        survey.load(each.column for each in self.variables if each.column)
        self.sample = Sample(survey)
        self.matchings = self.sample.add_variables(self.variables, population)
        for each in self.variables:
            if (each.name,) in formula.walks and each.name not in timed:
                check_order(each, list(self.matchings[each.name].levels), population)
        if time:
            self.sample.drop(time.rows.isna(), f"{time.column} is blank or left out")
            self.sample.columns[time.name] = time.rows
            self.sample.notes.append(time.note)
        self.area = next((v.name for v in self.variables if v.source == population.area), None)
        self._groups = formula.groups

    @cached_property
    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame, list[str], pd.DataFrame | None]:
        """Every survey row's variables, the cells, their columns of counts, and the areas."""
        survey, population, recipe = self._survey, self._population, self._recipe
        rows = pd.DataFrame(self.sample.columns, index=pd.RangeIndex(survey.rows))
        # Cells are split by what all the rows say, whichever questions they answered.
        modelled = [v.name for v in self.variables if v.in_model and v.column]
        is_whole = self.sample.kept & rows[modelled].notna().all(axis=1).to_numpy()
        sizes = self._amounts(recipe.question.trials) * is_whole
        if recipe.weights_in_model and sizes.any():
            weighted = sizes * self._amounts(recipe.weights)
            sizes = weighted * sizes[weighted > 0].sum() / (weighted.sum() or 1)
        known = rows.loc[sizes > 0, list(self.matchings)]
        cells, counts = build_cells(
            population, self.variables, self.matchings, known, sizes[sizes > 0], recipe.seed
        )
        area = self.area if self.area in self._groups else None
        areas = share_values(self.variables, cells, rows, area)
        if time := self.time:
            if time.source or not (time.unit or is_period(time.name)):  # else the core repeats it
                cells = time.spread(cells, population.table.name)
            for name in self._dated:
                areas = self._with_dated(areas, name, time)
        used = [each.source for each in self.variables]
        check_ages(survey, population, recipe.matches, used)
        check_repeats(survey, population, recipe.matches, used)
        return rows, cells, counts, areas

    def _with_dated(self, areas: pd.DataFrame | None, name: str, time: Timeline) -> pd.DataFrame:
        """The table of areas with a row for each period, and a predictor that changes with it."""
        if self.area not in self._groups:
            raise InputError(f"{name!r} describes areas, so add them to the formula.")
        table, period, places = self._population.dated[name]
        area = self.matchings[str(self.area)]
        places = relabelled(places, area.merged, area.levels)
        columns = {self.area: places, time.name: table.labels(period), name: table.numbers(name)}
        values = time.spread(pd.DataFrame(columns).dropna(), table.name)
        return values if areas is None else areas.merge(values)

    def _amounts(self, name: str | None) -> np.ndarray:
        survey = self._survey
        return np.fmax(survey.numbers(survey.column(name)), 0) if name else np.ones(survey.rows)
