"""Opening what a recipe names: files, DataFrames and ready data sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from mrp_analysis.recipe import Files, Recipe
from mrp_core.errors import InputError, Remedy
from mrp_data.builtin import DATASETS, load_dataset
from mrp_data.dataset import Dataset
from mrp_data.files.reading import file_bytes, open_table
from mrp_data.files.table import Table
from mrp_data.matching.outlines import Shapes, open_shapes
from mrp_data.matching.population import Population, read_population

Source: TypeAlias = str | Path | pd.DataFrame
READY_POPULATIONS = tuple(name for name, entry in DATASETS.items() if entry.kind == "population")
READY_AREAS = tuple(name for name, entry in DATASETS.items() if entry.kind != "survey")


@dataclass(frozen=True)
class Inputs:
    survey: Table | None = None
    population: Table | None = None
    margins: Table | None = None
    areas: tuple[Table, ...] = ()
    totals: Table | None = None
    outlines: Shapes | None = None

    def names(self) -> Files:
        single = {role: file.name for role, file in vars(self).items() if file and role != "areas"}
        return Files(areas=tuple(table.name for table in self.areas), **single)

    def lacking(self, files: Files) -> list[str]:
        """The files of a recipe whose place nothing has taken yet."""
        single = [name for role, name in files if role != "areas" and not getattr(self, role)]
        opened = [table.name for table in self.areas]
        areas = [name for name in files.areas if name not in opened]
        return list(filter(None, [*single, *areas[: len(files.areas) - len(opened)]]))

    def read_population(self, recipe: Recipe) -> Population:
        return read_population(
            self.population,
            self.margins,
            self.areas,
            count=recipe.count,
            area=recipe.area,
            by=recipe.by or (),
        )


def ready_population(data: Dataset) -> Table:
    return Table.from_frame(data.population, data.name)


def ready_areas(data: Dataset) -> Table:
    return Table.from_frame(data.state_predictors, data.name)


def open_inputs(
    files: Files,
    folder: Path,
    *,
    survey: Source | None = None,
    population: Source | None = None,
    margins: Source | None = None,
    areas: Source | Sequence[Source] | None = None,
    totals: Source | None = None,
    outlines: str | Path | None = None,
) -> Inputs:
    """Open each source that is given, and for the rest the recipe's own, found in `folder`."""

    def named(name: str | None) -> str | Path | None:
        return name if name is None or name in READY_AREAS else folder / name

    def table(role: str, given: Source | None, name: str | None = None) -> Table | None:
        source = named(name) if given is None else given
        if source is None:
            return None
        if isinstance(source, pd.DataFrame):
            return Table.from_frame(source, f"the {role} table")
        if role == "population" and source in READY_POPULATIONS:
            return ready_population(load_dataset(str(source)))
        if role == "areas" and source in READY_AREAS:
            return ready_areas(load_dataset(str(source)))
        return open_table(Path(source).name, file_bytes(source))

    if survey is None and files.survey is None:
        raise InputError("Give a survey file.", Remedy("survey"))
    cells = table("population", population, files.population)
    if areas is None:
        tables = [table("areas", None, name) for name in files.areas]
    else:
        tables = [
            table("areas", each) for each in ([areas] if isinstance(areas, Source) else areas)
        ]
    if cells and cells.name in READY_POPULATIONS and not any(tables):
        tables.append(table("areas", cells.name))
    shapes = outlines or named(files.outlines)
    return Inputs(
        table("survey", survey, files.survey),
        cells,
        table("margins", margins, files.margins),
        tuple(filter(None, tables)),
        table("totals", totals, files.totals),
        open_shapes(Path(shapes).name, file_bytes(shapes)) if shapes else None,
    )
