"""Area-level columns, looked up for the rows of a survey or a population."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.model.columns import Column, Columns, Levels, cross, read_column, series_of
from mrp_core.model.formula import Formula, Term

_TABLE = "area table"
_PLACE = re.compile(
    r"state|county|fips|area|district|region|province|constituency|municip|canton|ward|seat|city"
    r"|tract|precinct|country|borough|zip|postcode|^(st|cd|geo.*)$"
)


def is_place(name: str) -> bool:
    """Whether a column is named as places are."""
    return bool(_PLACE.search(name.lower().replace("ethnicity", "")))


def index_name(predictors: Term) -> str:
    return f"index({', '.join(predictors)})"


@dataclass(frozen=True, eq=False)
class Areas:
    """A row an area, keyed by one column, with the columns that a model takes from it."""

    frame: pd.DataFrame
    key: str
    labels: list[str]
    provided: dict[str, np.ndarray] = field(repr=False)

    def look_up(self, name: str, key: Column) -> Column:
        """Column `name` for rows that lie in the areas `key`."""
        rows = key.levels.positions_in(self.labels)
        if (rows < 0).any():
            raise InputError(
                f"The area table has no row for {self.key} {self._name(key, rows < 0)}, which the "
                f"{key.levels.table} has, so {name!r} is unknown there."
            )
        everywhere = self.provided.get(name)
        values = (self.frame[name].to_numpy() if everywhere is None else everywhere)[rows]
        if (blank := pd.isna(values)).any():
            raise InputError(
                f"Column {name!r} of the area table is blank for {self._name(key, blank)}."
            )
        values = values if values.dtype.kind in "iufb" else values.astype(str)
        distinct = sorted(set(values.tolist()))
        codes = np.searchsorted(distinct, values)
        return Column(codes.take(key.codes), Levels(name, _TABLE, distinct))

    @staticmethod
    def _name(key: Column, levels: np.ndarray) -> str:
        return listed(np.array(key.levels.labels)[levels])


def attach_areas(
    formula: Formula, survey: pd.DataFrame, frame: pd.DataFrame | None
) -> Areas | None:
    """Work out which column keys the area table, and what the formula takes from it."""
    held = [] if frame is None else [name for name in formula.columns if name in frame.columns]
    for name in (name for predictors in formula.indices for name in predictors):
        if name not in held:
            raise InputError(f"index() combines columns of the area table, which lacks {name!r}.")
    if frame is None or not held:
        return None
    if frame.index.name in formula.groups and frame.index.name not in frame:
        frame = frame.reset_index()
    key = _find_key(formula, survey, frame)
    name = key.levels.name
    provided = {
        other: series_of(frame, other, _TABLE).to_numpy() for other in held if other != name
    }
    for predictors in formula.indices:
        provided[index_name(predictors)] = _first_component(frame, predictors)
    labels = [key.levels.labels[code] for code in key.codes.tolist()]
    return Areas(frame.copy(deep=False), name, labels, provided)


def read_columns(
    frame: pd.DataFrame, names: Iterable[str], table: str, areas: Areas | None
) -> Columns:
    """Read `names` from a survey or population, or through its areas, with the areas' key."""
    columns: Columns = {}
    for name in names:
        if name in columns:
            continue
        if areas and (name in areas.provided or (name not in frame and name in areas.frame)):
            if areas.key not in columns:
                columns[areas.key] = read_column(frame, areas.key, table)
            columns[name] = areas.look_up(name, columns[areas.key])
            if name in frame:
                _check_agreement(read_column(frame, name, table), columns[name])
        else:
            columns[name] = read_column(frame, name, table)
    return columns


def _find_key(formula: Formula, survey: pd.DataFrame, frame: pd.DataFrame) -> Column:
    common = [name for name in frame.columns.tolist() if name in survey.columns]
    grouping = [name for name in common if name in formula.groups]
    others = [name for name in common if name not in (*formula.columns, formula.response)]
    repeated = ""
    for name in grouping + others:
        key = read_column(frame, name, _TABLE)
        if len(key.levels.values) == len(frame):
            return key
        twice = np.array(key.levels.labels)[np.bincount(key.codes) > 1]
        repeated = repeated or f" Its column {name!r} repeats {listed(twice)}."
    raise InputError(
        "The area table needs one row an area, named in a column that the survey has too."
        + repeated
    )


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


def _first_component(frame: pd.DataFrame, predictors: Term) -> np.ndarray:
    """The first principal component, in SDs, turned to rise with the first predictor."""
    complete = np.logical_and.reduce([frame[name].notna().to_numpy() for name in predictors])
    known = frame if complete.all() else frame[complete]
    values = np.array([read_column(known, name, _TABLE).numbers() for name in predictors]).T
    if len(values) < 2 or not np.ptp(values, axis=0).all():
        raise InputError(f"Every predictor in {index_name(predictors)} must vary between areas.")
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    loadings = np.linalg.eigh(values.T @ values)[1][:, -1]
    scores = values @ (loadings * np.copysign(1, loadings[0]))
    component = np.full(len(frame), np.nan)
    component[complete] = scores / scores.std()
    return component
