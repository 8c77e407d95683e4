"""Area-level columns, looked up for the rows of a survey or a population."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_core.model.columns import Column, Columns, Levels, cross, find_rows, name_rows, read_column
from mrp_core.model.formula import Term

_TABLE = "area table"


def index_name(predictors: Term) -> str:
    return f"index({', '.join(predictors)})"


@dataclass(frozen=True, eq=False)
class Areas:
    """A row an area, or an area and period, with the columns that a model takes from it."""

    frame: pd.DataFrame
    keys: Columns
    provided: dict[str, np.ndarray] = field(repr=False)

    @property
    def key(self) -> str:
        return next(iter(self.keys))

    def look_up(self, names: list[str], keys: Columns) -> Columns:
        """The columns `names`, for the rows of another table that has these `keys`."""
        first = keys[self.key]
        if len(keys) == 1:  # the usual case, whose rows need no crossing
            place_of_row, examples = first.codes, np.arange(len(first.levels.values))
            places = {self.key: Column(examples, first.levels)}
        else:
            place_of_row, examples = cross(keys.values(), len(first.codes))
            places = {name: column.take(examples) for name, column in keys.items()}
        if ((rows := find_rows(places, len(examples), self.keys)) < 0).any():
            lacking = name_rows(places, np.flatnonzero(rows < 0), " in ")
            raise InputError(
                f"The area table has no row for {self.key} {lacking}, "
                f"which the {first.levels.table} has, so {names[0]!r} is unknown there."
            )
        columns = {}
        for name in names:
            everywhere = self.provided.get(name)
            values = (self.frame[name].to_numpy() if everywhere is None else everywhere)[rows]
            if len(blank := np.flatnonzero(pd.isna(values))):
                lacking = name_rows(places, blank, " in ")
                raise InputError(f"Column {name!r} of the area table is blank for {lacking}.")
            values = values if values.dtype.kind in "iufb" else values.astype(str)
            distinct, codes = np.unique(values, return_inverse=True)
            columns[name] = Column(codes[place_of_row], Levels(name, _TABLE, distinct.tolist()))
        return columns


def read_columns(
    frame: pd.DataFrame, names: Iterable[str], table: str, areas: Areas | None
) -> Columns:
    """Read `names` from a survey or population, or through its areas, with the areas' keys."""
    names = list(dict.fromkeys(names))
    of_areas = [
        name
        for name in names
        if areas and (name in areas.provided or (name not in frame and name in areas.frame))
    ]
    columns = {name: read_column(frame, name, table) for name in names if name not in of_areas}
    if areas and of_areas:
        keys = {name: columns.get(name) or read_column(frame, name, table) for name in areas.keys}
        columns |= keys | areas.look_up(of_areas, keys)
        for name in filter(frame.__contains__, of_areas):
            _check_agreement(read_column(frame, name, table), columns[name])
    return columns


def _check_agreement(own: Column, looked_up: Column) -> None:
    _, examples = cross([own, looked_up], len(own.codes))
    ours, theirs = own.codes[examples], looked_up.codes[examples]
    same = own.levels.positions_in(looked_up.levels.labels)[ours] == theirs
    same |= np.isclose(own.levels.numbers[ours], looked_up.levels.numbers[theirs], atol=0)
    if not same.all():
        at = np.flatnonzero(~same)[0]
        raise InputError(
            f"Column {own.levels.name!r} is {own.levels.labels[ours[at]]!r} in the "
            f"{own.levels.table} where the area table has {looked_up.levels.labels[theirs[at]]!r}. "
            "Rename or remove one of the two."
        )
