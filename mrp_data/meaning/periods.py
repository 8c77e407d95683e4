"""The ordered levels that a walk runs over: numbers, dates, bands or a declared order."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.model.columns import Levels, read_column, series_of
from mrp_core.model.formula import DATE_UNITS, Formula
from mrp_core.model.labels import label_of
from mrp_core.model.ties import LevelOrder
from mrp_data.files.dates import are_seasons
from mrp_data.files.labels import without_thousands
from mrp_data.meaning.words import is_period

MOST_PERIODS = 600
_MOST_CHOSEN = 106  # periods, when the unit is not given: two years of weeks
_LEAST_DAYS = {"year": 358, "month": 28, "week": 7}  # between the waves of a regular survey
_AMOUNT = re.compile(r"((?:(?:^|(?<=to )|(?<=[<>(\[]))-)?\d+(?:[.,]\d+)?)(?: ?(k|m|million)\b)?")
_TIMES = {"": 1, "k": 1e3, "m": 1e6, "million": 1e6}
_UNDER = re.compile(r"<|under|less|below|up to")
_DURATION = re.compile(r"\d ?(min|hour|day|week|month|year)")


def with_date_units(formula: Formula, survey: pd.DataFrame) -> Formula:
    """The formula with a unit for each walk over dates."""
    units = {}
    for name in {columns[0] for columns in formula.walks}:
        given = {u for c in formula.calls_of("walk") if c.columns[0] == name for u in c.labels}
        if len(given) > 1:
            raise InputError(f"The walks over {name!r} need one unit, not {listed(sorted(given))}.")
        if name not in survey:  # it may be the area table's
            continue
        if (dates := _dates(survey, name, "survey", required=bool(given))) is not None:
            units[name] = (given.pop() if given else choose_unit(dates),)
    calls = (
        replace(call, labels=units.get(call.columns[0], call.labels))
        if call.name == "walk"
        else call
        for call in formula.calls
    )
    return replace(formula, calls=tuple(calls)) if units else formula


def in_periods(frame: pd.DataFrame, formula: Formula, table: str) -> pd.DataFrame:
    """The table with each date that a walk runs over as the first day of its period."""
    for call in formula.calls_of("walk"):
        if call.labels and len(call.columns) == 1 and (name := call.columns[0]) in frame:
            dates = _dates(frame, name, table, required=True)
            frame = frame.assign(**{name: _starts(dates, call.labels[0])})
    return frame


def _dates(frame: pd.DataFrame, name: str, table: str, required: bool) -> Any:
    series = series_of(frame, name, table)
    if series.dtype.kind == "M" or isinstance(series.dtype, pd.PeriodDtype):
        dates = series.dt.tz_localize(None) if series.dtype.kind == "M" else series.dt.start_time
        return pd.DatetimeIndex(dates)
    column = read_column(frame, name, table)
    if not required and are_seasons(column.levels.labels):
        return None
    labels = pd.Index(column.levels.labels)
    days = labels.str.extract(r"^(\d{4}-\d\d(?:-\d\d)?|(?:19|20)\d{6}$)(?:[ T]|$)", expand=False)
    dates = pd.to_datetime(days, format="ISO8601", errors="coerce")
    if dates.hasnans and (required or dates.notna().mean() > 0.5):
        raise InputError(
            f"Column {name!r} of the {table} has {listed(labels[dates.isna()])}, where a walk "
            "needs dates such as 2024-03-31."
        )
    return None if dates.hasnans else dates[column.codes]


def _starts(dates: pd.DatetimeIndex, unit: str) -> pd.DatetimeIndex:
    return dates.to_period(DATE_UNITS[unit]).start_time


def choose_unit(given: Collection[pd.Timestamp]) -> str:
    """The coarsest unit that the dates are in already, or else the finest that gives few enough."""
    if (dates := pd.DatetimeIndex(given).dropna().drop_duplicates()).empty:
        return "day"
    for unit in ("year", "quarter", "month", "week"):
        if (_starts(dates, unit) == dates).all():
            return unit
    for unit, days in _LEAST_DAYS.items():
        is_regular = dates.sort_values().diff().min() >= pd.Timedelta(days=days)
        if is_regular and _starts(dates, unit).is_unique:
            return unit
    spans = {unit: np.ptp(dates.to_period(code).asi8) for unit, code in DATE_UNITS.items()}
    return next((unit for unit, span in spans.items() if span < _MOST_CHOSEN), "year")


def period_column(formula: Formula) -> str | None:
    """The column of time, if the model has one."""
    dated = (call.columns[0] for call in formula.calls_of("walk") if call.labels)
    walked = (columns[0] for columns in formula.walks)
    return next(chain(dated, filter(is_period, chain(walked, formula.groups))), None)


def order_of(levels: Levels, unit: str = "") -> LevelOrder:
    """Of a walk's sampled levels. Dates have a `unit`."""
    line = _Line(levels, unit)
    return LevelOrder(levels, line.steps(), line.places, unit, line.is_numeric)


@dataclass(frozen=True, eq=False)
class _Line:
    levels: Levels
    unit: str = ""

    def __post_init__(self) -> None:
        levels = self.levels
        if not 2 <= len(levels.values) <= MOST_PERIODS:
            raise InputError(
                f"A walk needs from 2 to {MOST_PERIODS} levels, and {levels.name!r} has "
                f"{len(levels.values):,}: {listed(levels.labels)}."
            )
        if len(set(self._positions(levels))) < len(levels.values):
            raise self._unordered(levels)

    def steps(self) -> list[Any]:
        levels, positions = self.levels, self._positions(self.levels)
        sampled = [levels.values[at] for at in positions.argsort()]
        steps = list(levels.declared)
        if self.unit:
            steps = list(
                pd.period_range(sampled[0], sampled[-1], freq=DATE_UNITS[self.unit]).start_time
            )
        elif self.is_numeric and not (positions % 1).any():
            step = np.gcd.reduce(np.diff(np.sort(positions)).astype(int))
            count = min(int(np.ptp(positions)) // step, MOST_PERIODS) + 1
            kind = str if isinstance(sampled[0], str) else int
            steps = [kind(int(positions.min()) + at * step) for at in range(count)]
        return steps if len(sampled) < len(steps) <= MOST_PERIODS else sampled

    @property
    def is_numeric(self) -> bool:
        return bool(self.unit) or bool(np.isfinite(self.levels.numbers).all())

    def places(self, levels: Levels) -> np.ndarray:
        sampled = self._positions(self.levels)
        return (self._positions(levels) - sampled.min()) / np.ptp(sampled)

    def _positions(self, levels: Levels) -> np.ndarray:
        if self.unit:
            return pd.DatetimeIndex(levels.values).to_period(DATE_UNITS[self.unit]).asi8
        if self.is_numeric:
            numbers = levels.finite_numbers()
            if ((numbers // 10**4 // 10 == 2) & np.isin(numbers % 100, range(1, 13))).all():
                return numbers // 100 * 12 + numbers % 100 + 0.5  # months, as in 202412
            return numbers
        if declared := self.levels.declared:
            if ((ranks := levels.positions_in(map(label_of, declared))) < 0).any():
                raise self._unordered(levels)
            return ranks
        bands, wanted = sorted(map(_band, self.levels.keys)), list(map(_band, levels.keys))
        is_mixed = len({*_DURATION.findall(" ".join(self.levels.keys))}) > 1
        if is_mixed or not all(wanted) or any(a[-1] > b[0] for a, b in pairwise(bands)):
            raise self._unordered(levels)
        return np.array([sum(b < band for b in bands) - (band not in bands) / 2 for band in wanted])

    def _unordered(self, levels: Levels) -> InputError:
        return InputError(
            f"The order of {listed(levels.labels)} in column {levels.name!r} of the {levels.table} "
            "is unknown. A walk takes numbers, dates such as 2024-03-31, bands such as 18-29, or "
            "an ordered pandas Categorical."
        )


def _band(label: str) -> tuple[float, ...]:
    """Its numbers, as "10-30k", "1.000 bis 1.999" and "under 25" mean them."""
    found = _AMOUNT.findall(without_thousands(label))
    numbers = [float(number.replace(",", ".")) for number, _ in found]
    ends = [
        number * _TIMES[times or (found[-1][1] if number <= numbers[-1] else "")]
        for number, (_, times) in zip(numbers, found, strict=True)
    ]
    return (-np.inf, *ends) if len(ends) == 1 and _UNDER.search(label) else tuple(ends)
