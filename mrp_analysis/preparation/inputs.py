"""Opening what a recipe names: files, DataFrames and ready data sets."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from mrp_analysis.past_vote import READY_RESULTS, add_past_vote, ready_results
from mrp_analysis.recipe import Files, Recipe
from mrp_core.errors import InputError, Remedy
from mrp_data.builtin import DATASETS, load_dataset
from mrp_data.dataset import Dataset
from mrp_data.files.reading import file_bytes, open_table
from mrp_data.files.shapes import Shapes, open_shapes
from mrp_data.files.table import Table
from mrp_data.matching.assembly import read_population
from mrp_data.matching.population import Population

type Source = str | Path | pd.DataFrame
READY_POPULATIONS = tuple(name for name, entry in DATASETS.items() if entry.kind == "population")
READY_AREAS = tuple(
    name for name, entry in DATASETS.items() if entry.kind != "survey" and entry.predictors
)
SEVERAL = ("margins", "areas", "totals")  # the roles that more than one file can play


@dataclass(frozen=True)
class Inputs:
    survey: Table | None = None
    population: Table | None = None
    margins: tuple[Table, ...] = ()
    areas: tuple[Table, ...] = ()
    totals: tuple[Table, ...] = ()
    outlines: Shapes | None = None
    neighbours: Table | None = None
    past_results: Table | None = None
    standing: Table | None = None

    def names(self) -> Files:
        names = {role: [file.name for file in self.files(role)] for role in vars(self)}
        return Files.of(names)

    def lacking(self, files: Files) -> list[str]:
        """The files of a recipe whose place nothing has taken yet."""
        lacking = []
        for role, named in files:
            names, opened = each_of(named), [file.name for file in self.files(role)]
            absent = [str(name) for name in names if name not in opened]
            lacking += absent[: max(len(names) - len(opened), 0)]
        return lacking

    def files(self, role: str) -> tuple[Table | Shapes, ...]:
        held = getattr(self, role)
        return held if role in SEVERAL else (held,) if held else ()

    def of_question(self, column: str, recipe: Recipe) -> Inputs:
        """Without the files that belong to the recipe's own question, if this is another."""
        return self if recipe.question.is_of(column) else replace(self, totals=(), standing=None)

    def read_population(self, recipe: Recipe) -> Population:
        survey, table = self.survey, self.population or next(iter(self.margins), None)
        are_same = survey and table and (survey.name, survey.columns) == (table.name, table.columns)
        if table and are_same and not recipe.count:
            raise InputError(
                f"The survey and the population are the same table, {table.name}. Choose another "
                "sheet or file for one of them, or say which column holds the counts.",
                Remedy("population", value=f"{table.name.partition('#')[0]}#SHEET"),
                Remedy("count"),
            )
        tables = self.population, self.margins, self.areas
        population = read_population(
            *tables,
            count=recipe.count,
            area=recipe.area,
            by=recipe.by or (),
            matches=recipe.matches,
        )
        if survey and recipe.past_vote and self.past_results:
            add_past_vote(population, survey, recipe.past_vote, self.past_results, recipe.matches)
        return population


def ready_population(data: Dataset) -> Table:
    return Table.from_frame(data.population, data.name)


def ready_areas(data: Dataset) -> Table:
    return Table.from_frame(data.state_predictors, data.name)


def open_inputs(files: Files, folder: Path, **given: Any) -> Inputs:
    """Open the source that is given for each role, or else the recipe's own, found in `folder`."""
    opened = {}
    for role, named in files:
        names = [name if name in READY_AREAS else folder / name for name in each_of(named)]
        sources = names if given.get(role) is None else each_of(given[role])
        opened[role] = [_open(role, source) for source in sources]
    if not opened["survey"]:
        raise InputError("Give a survey file.", Remedy("survey"))
    ready = [table.name for table in opened["population"] if table.name in READY_POPULATIONS]
    opened["areas"] = opened["areas"] or [_open("areas", name) for name in ready]
    held: dict[str, Any] = {role: each[0] for role, each in opened.items() if each}
    held |= {role: tuple(opened[role]) for role in SEVERAL}
    return Inputs(**held)


def each_of(sources: Any) -> list[Any]:
    """None, one or several sources as a list."""
    return [sources] if isinstance(sources, Source.__value__) else list(sources or ())


def _open(role: str, source: Source) -> Any:
    if isinstance(source, pd.DataFrame):
        return Table.from_frame(source, f"the {role.replace('_', ' ')} table")
    if role == "past_results" and source == READY_RESULTS:
        return ready_results()
    if role == "population" and source in READY_POPULATIONS:
        return ready_population(load_dataset(str(source)))
    if role == "areas" and source in READY_AREAS:
        return ready_areas(load_dataset(str(source)))
    opener = open_shapes if role == "outlines" else open_table
    return opener(Path(source).name, file_bytes(source))
