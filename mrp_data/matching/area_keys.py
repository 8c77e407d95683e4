"""Which columns of an area table name its rows, and what a formula takes from it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.model.areas import Areas, index_name
from mrp_core.model.columns import Columns, FixedTable, cross, read_column, series_of
from mrp_core.model.formula import Formula, Term
from mrp_data.meaning.words import is_period

_TABLE = "area table"


def attach_areas(
    formula: Formula, survey: pd.DataFrame, frame: pd.DataFrame | None
) -> Areas | None:
    """Work out which column keys the area table, and what the formula takes from it."""
    known = [] if frame is None else frame.columns.tolist()
    held = [name for name in formula.columns if name in known]
    for name in (name for predictors in formula.indices for name in predictors):
        if name not in held:
            raise InputError(f"index() combines columns of the area table, which lacks {name!r}.")
    if frame is None or not held:
        return None
    if frame.index.name in formula.groups and frame.index.name not in frame:
        frame = frame.reset_index()
    keys = _find_keys(formula, survey, frame)
    provided = {n: series_of(frame, n, _TABLE).to_numpy() for n in held if n not in keys}
    for predictors in formula.indices:
        provided[index_name(predictors)] = _first_component(frame, predictors)
    return Areas(frame if isinstance(frame, FixedTable) else frame.copy(deep=False), keys, provided)


def _find_keys(formula: Formula, survey: pd.DataFrame, frame: pd.DataFrame) -> Columns:
    repeated = ""
    for names in _candidates(formula, [name for name in frame.columns.tolist() if name in survey]):
        keys = {name: read_column(frame, name, _TABLE) for name in names}
        if len(cross(keys.values(), len(frame))[1]) == len(frame):
            return keys
        twice = np.array(keys[names[0]].levels.labels)[np.bincount(keys[names[0]].codes) > 1]
        repeated = repeated or f" Its column {names[0]!r} repeats {listed(twice)}."
    raise InputError(
        "The area table needs one row an area, or an area and period, named in columns that the "
        "survey has too." + repeated
    )


def _candidates(formula: Formula, common: list[str]) -> Iterator[list[str]]:
    """One column, a grouping if possible; and then one with a column of time."""
    areas = [name for name in common if name in formula.groups]
    areas += [name for name in common if name not in (*formula.columns, formula.response)]
    yield from ([name] for name in areas)
    for time in (name for name in common if is_period(name) or (name,) in formula.walks):
        yield from ([area, time] for area in areas if area != time)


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
