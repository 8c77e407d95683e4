"""A survey's dates or waves as periods, and the tables that change with them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.preparation.question import BLANK
from mrp_analysis.recipe import Question, Recipe
from mrp_core.errors import InputError, Remedy, listed
from mrp_core.model.columns import read_column
from mrp_core.model.formula import DATE_UNITS, Formula, quote
from mrp_core.model.labels import label_of
from mrp_data.files.dates import read_dates
from mrp_data.files.labels import as_number, is_no_answer, label_key
from mrp_data.files.table import Table, find_name
from mrp_data.matching.counts import choice_for
from mrp_data.matching.population import Population
from mrp_data.meaning.missing_codes import missing_codes
from mrp_data.meaning.periods import choose_unit, order_of
from mrp_data.meaning.strays import far_from_the_rest
from mrp_data.meaning.words import is_date, is_period, is_time

_WAVE = re.compile(r"(?i)(.*(year|jahr|année|año))|.*(quarter|month|week|period|wave|round)")
_CYCLES = {"quarter": 4, "month": 12, "week": 52}
_SHORTEST_TREND = pd.Timedelta(weeks=8)  # less is the fieldwork of one poll


def find_time(survey: Table, recipe: Recipe) -> str | None:
    """The column that the default model follows over time: the chosen one, or one that plainly is.

    It is not looked for where the recipe asks about one moment, as totals and seats do.
    """
    time, files = recipe.time, recipe.files
    if not time.use:
        return None
    if time.column:
        return survey.column(time.column)
    is_wanted = bool(time.unit or time.at)
    if not is_wanted and (recipe.election or recipe.total or files.totals or files.standing):
        return None
    names = (name for name in survey.columns if is_time(name) and name != recipe.question.column)
    for name in sorted(names, key=lambda name: (not is_date(name), "year" not in name.lower())):
        is_reported = recipe.by is None or find_name(name, recipe.by)
        if not (is_wanted or is_reported):
            continue
        asked = slice(None) if is_wanted else _answered(survey, recipe.question)
        if len(set(np.unique(survey.positions(name)[asked])) - {-1}) < 2:
            continue
        if (kind := _WAVE.fullmatch(name)) and survey.is_numeric(name):
            if not kind[1] or 1900 < np.nanmedian(survey.numbers(name)) < 2100:
                return name
        elif (values := _values(survey, name, recipe)[asked]).dtype.kind == "M":
            if is_wanted or values.max() - values.min() >= _SHORTEST_TREND:
                return name
        elif kind:
            return name
    if is_wanted:
        raise InputError(f"Say which column of {survey.name} has the dates.", Remedy("time"))
    return None


def _answered(survey: Table, question: Question) -> np.ndarray:
    """The rows with an answer, since a question of a repeated survey may be asked only once."""
    if not (column := survey.find(question.column or "")):
        return np.ones(survey.rows, bool)
    blanks = {at: word for at, word in survey.words(column).items() if is_no_answer(word)}
    silent = [at for at, word in (blanks | {-1: ""}).items() if (word or BLANK) not in question.no]
    return ~np.isin(survey.positions(column), silent)


def pooled_periods(survey: Table, recipe: Recipe) -> list[str]:
    """A note, if a default model has no trend only because the recipe asks about one moment."""
    plain = recipe.alone(Question()).changed(question=recipe.question, by=None)
    with suppress(InputError):  # dates that no model uses need not be readable
        if column := find_time(survey, plain):
            return [f"The model has no trend, so the estimates pool every {column!r}."]
    return []


def time_term(survey: Table, column: str, recipe: Recipe) -> str:
    """The column as `walk` takes it, with the unit of its dates."""
    if (values := _values(survey, column, recipe)).dtype.kind != "M":
        return quote(column)
    unit = choose_unit(values)
    if unit == "day" and values.max() - values.min() >= _SHORTEST_TREND / 2:
        unit = "week"
    return f"{recipe.time.unit or unit}({quote(column)})"


@dataclass(frozen=True)
class Timeline:
    name: str  # as the formula spells it
    column: str  # as the survey does
    source: str | None  # as the population does, if it has counts for each period
    unit: str  # of dates
    rows: pd.Categorical  # each respondent's period, among all from the first to the last
    recipe: Recipe
    first: Any  # the earliest date, which may be in a later year than its week starts in

    @property
    def note(self) -> str:
        first, *_, last = periods = list(map(label_of, self.rows.categories))
        kind = f"{self.unit}s, each named by its first day" if self.unit else "periods"
        return f"{self.column!r} is read as {len(periods)} {kind}, from {first} to {last}."

    def spread(self, frame: pd.DataFrame, where: str) -> pd.DataFrame:
        """A table's rows for each of the survey's periods, by the labels in its column `name`.

        A year or month serves the shorter periods in it. With no such column, all rows do.
        """
        periods = pd.Series(self.rows.categories, dtype=self.rows.dtype, name=self.name)
        if self.name not in frame:
            return frame.merge(periods, how="cross")
        labels = frame[self.name].astype(str)
        texts = list(labels.dropna().unique())
        keys, wanted = list(map(label_key, texts)), [label_key(label_of(x)) for x in periods]
        if self.unit:
            dates = _first_days(keys, where, self.recipe)
            code = DATE_UNITS[max(choose_unit(dates), self.unit, key=list(DATE_UNITS).index)]
            keys = list(dates.dt.to_period(code).astype(str))
            wanted = list(
                pd.Series(self.rows.categories).clip(self.first).dt.to_period(code).astype(str)
            )
        label_for = dict(zip(keys, texts, strict=False))
        if len(label_for) < len(keys):
            raise InputError(
                f"{where} has {listed(texts)}, which are finer than the survey's periods."
            )
        found = pd.DataFrame({"(label)": list(map(label_for.get, wanted)), self.name: periods})
        lacking = periods[found["(label)"].isna() & periods.isin(self.rows)]
        if len(lacking):
            raise InputError(
                f"{where} has {listed(texts)}, and nothing for the survey's "
                f"{listed(map(label_of, lacking))}. Add those rows, or keep just one period's."
            )
        rows = frame.drop(columns=self.name).assign(**{"(label)": labels})
        return rows.merge(found.dropna().astype({"(label)": str})).drop(columns="(label)")


def read_timeline(
    survey: Table, population: Population, formula: Formula, recipe: Recipe
) -> Timeline | None:
    """The formula's column of time. Other walks are over the population's variables."""
    chosen = recipe.time.column and survey.column(recipe.time.column)
    walks = {call.columns[0]: call.labels for call in formula.calls_of("walk")}
    for name in formula.groups:
        is_known = find_name(name, population.variables)
        is_walked = name in walks and (walks[name] or is_time(name) or survey.find(name) == chosen)
        if is_walked or (is_period(name) and not is_known):
            break
    else:
        if recipe.time.use and chosen:
            message = f"For a trend, add walk({quote(chosen)}) to the formula."
            raise InputError(message, Remedy("no_trend"))
        return None
    column = survey.find(name) or chosen or survey.column(name)
    values, unit = _values(survey, column, recipe), next(iter(walks.get(name, ())), "")
    if unit and values.dtype.kind != "M":
        raise InputError(
            f"{survey.name}: {column!r} has {listed(values.dropna().unique())}, not dates."
        )
    _check_strays(values, f"{survey.name}: {column!r}", name, recipe)
    first = values.min() if values.dtype.kind == "M" else None
    if first is not None:
        unit = unit or recipe.time.unit or choose_unit(values)
        values = values.dt.to_period(DATE_UNITS[unit]).dt.start_time
    levels = read_column(values.dropna().to_frame(column), column, "survey").levels
    with _or_without_trend():
        steps = order_of(levels, unit).steps
    rows = pd.Categorical.from_codes(pd.Index(steps).get_indexer(values), steps, ordered=True)
    own = (v for v in population.variables if is_time(v) and v not in population.joined)
    varying = (v for v in own if not population.follows(v, population.area))
    return Timeline(name, column, next(varying, None), unit, rows, recipe, first)


def find_period(periods: list[Any], wanted: str | None) -> Any:
    """The period that a label or a date falls in; with none, the last."""
    if wanted is None:
        return periods[-1]
    found = [period for period in periods if label_key(label_of(period)) == label_key(wanted)]
    if isinstance(periods[0], pd.Timestamp) and re.match(r"\d{4}", wanted):
        code = DATE_UNITS[choose_unit(periods)]
        day = pd.to_datetime(wanted, errors="coerce")
        found = [
            x for x in periods if x.to_period(code).start_time <= day <= x.to_period(code).end_time
        ]
    if not found:
        first, last = label_of(periods[0]), label_of(periods[-1])
        raise InputError(f"There is no period {wanted!r}: they run from {first} to {last}.")
    return found[0]


def match_periods(
    labels: Sequence[str], periods: list[Any], where: str, recipe: Recipe
) -> dict[str, Any]:
    """The one period that each label means. A year or month of shorter ones may mean `at`."""
    keys, at = list(map(label_key, labels)), find_period(periods, recipe.time.at)
    found = [[x for x in periods if label_key(label_of(x)) == key] for key in keys]
    if isinstance(at, pd.Timestamp):
        starts, unit = pd.DatetimeIndex(periods), choose_unit(periods)
        for place, day in enumerate(_first_days(keys, where, recipe)):
            code = DATE_UNITS[max(_unit_of(keys[place]), unit, key=list(DATE_UNITS).index)]
            found[place] = list(starts[starts.to_period(code) == day.to_period(code)])
    elif not any(found):  # a date, where the periods are years
        years = [str(day.year) for day in _first_days(keys, where, recipe)]
        found = [[x for x in periods if label_of(x) == year] for year in years] or found
    found = [[at] if at in each else each for each in found]
    if unclear := [label for label, each in zip(labels, found, strict=True) if len(each) != 1]:
        raise InputError(
            f"{where} has {listed(unclear)}, which is not one of the survey's periods, from "
            f"{label_of(periods[0])} to {label_of(periods[-1])}. Name one, or remove the column "
            f"to mean {label_of(at)}."
        )
    return {label: each[0] for label, each in zip(labels, found, strict=True)}


def _unit_of(key: str) -> str:
    """How long a time is named by 2024, 2024 Q1, 2024-01 or 2024-01-01."""
    if re.search(r"(?<![a-z])q[1-4]", key):
        return "quarter"
    if re.fullmatch(r"\d{4}", key):
        return "year"
    return "month" if len(re.findall(r"\w+", key)) == 2 and "w" not in key else "day"


def _first_days(keys: list[str], where: str, recipe: Recipe) -> pd.Series:
    """Of years, months or dates; empty if the labels are none of those."""
    years = [f"{key}-01" if re.fullmatch(r"\d{4}", key) else key for key in keys]
    return pd.Series(pd.to_datetime(read_dates(where, years, recipe.time.day_first) or []))


@contextmanager
def _or_without_trend() -> Iterator[None]:
    """A column that was only found by its name must not stand between a user and any result."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error), *error.remedies, Remedy("no_trend")) from None


def _values(survey: Table, column: str, recipe: Recipe) -> pd.Series:
    """Each row's date, number or label, or a blank."""
    texts, codes = pd.Series(survey.texts(column)), survey.positions(column)
    left_out = [x for x, to in choice_for(column, recipe.matches).levels.items() if to is None]
    keys = texts.map(label_key)
    texts = texts[~keys.isin(["", *map(label_key, [*survey.non_answers(column), *left_out])])]
    with _or_without_trend():
        dates = read_dates(f"{survey.name}: {column!r}", list(texts), recipe.time.day_first)
    if dates:
        values = pd.Series(pd.to_datetime(dates), texts.index)
        values = values.mask(
            values.isin(pd.to_datetime(left_out, format="ISO8601", errors="coerce"))
        )
    elif len(texts) and (numbers := texts.map(as_number)).notna().all():
        values = numbers.convert_dtypes()
    else:
        labels = survey.labels(column)
        kept = labels.categories[labels.categories.map(label_key).isin(keys[texts.index])]
        return pd.Series(labels.set_categories(kept))
    return values.reindex(codes).reset_index(drop=True)


def _check_strays(values: pd.Series, where: str, name: str, recipe: Recipe) -> None:
    """A placeholder such as 1900-01-01 or 9999 would stretch the trend, or be its last period."""
    if values.dtype == "category" or choice_for(name, recipe.matches).allow_extremes:
        return
    distinct = values.dropna().drop_duplicates()
    places = pd.to_numeric(distinct).to_numpy(float)
    cycle = next((size for word, size in _CYCLES.items() if word in name.lower()), 0)
    if 0 < places.max() <= cycle + 1 and np.diff(np.sort(places)).max(initial=0) > cycle / 2:
        raise InputError(
            f"{where} has {listed(map(label_of, np.sort(places)), 12)}, which may run over a new "
            "year. Give dates such as 2024-03, or say that they are in order.",
            Remedy("allow_extremes", name),
            Remedy("no_trend"),
        )
    is_far = np.isin(places, missing_codes(places.tolist()) if values.dtype.kind != "M" else [])
    if len(places) > 2:
        is_far |= np.isin(places - places.min(), far_from_the_rest(places - places.min()))
    if len(far := distinct[is_far]):
        labels = list(map(label_of, far))
        raise InputError(
            f"{where} has {listed(labels)}, far from its other periods. Leave those rows out, or "
            "say that it is right.",
            Remedy("levels", name, labels[0], None),
            Remedy("allow_extremes", name),
        )
