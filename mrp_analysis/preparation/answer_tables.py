"""The layout of a table about a question's answers by area or group, long or wide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mrp_analysis.ballots import VOTE_COLUMNS, check_one_contest, check_renamed, is_party
from mrp_analysis.preparation.prepare import Prepared
from mrp_analysis.preparation.question import besides
from mrp_analysis.preparation.time import match_periods
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError, listed
from mrp_data.files.labels import label_key
from mrp_data.files.table import Table, find_name
from mrp_data.matching.names import find_column, same_labels
from mrp_data.meaning.words import is_dated, is_period, is_time

VALUES = ("share", "mean", *VOTE_COLUMNS)
_ANSWER_COLUMNS = ("category", "party", "answer", "candidate")
_OTHERS = ("other", "others", "someone else")


class Layout(NamedTuple):
    places: pd.DataFrame  # in the population's labels, and blank where it lacks them
    others: list[str]  # the table's remaining columns
    answer: str | None  # the column of answers, if the table is long


def read_layout(
    table: Table, prepared: Prepared, notes: list[str], period: str | None = None
) -> Layout:
    """With the `period` of a trend, the table's column of time is one of its places."""
    question, places = prepared.recipe.question, pd.DataFrame(index=range(table.rows))
    keys = {name: column for name in prepared.groups if (column := find_column(table, name))}
    # A column named `party` holds answers only if the population has no such variable.
    names = [table.find(name) for name in (*_ANSWER_COLUMNS, str(question.column))]
    free = (c for c in names if c and c not in keys.values() and kept_answers(prepared))
    answer = next((c for c in free if not table.is_numeric(c) or c == names[0]), None)
    if answer and table.labels(answer).isna().any():
        raise InputError(f"{table.name}: {answer!r} is blank in some rows.")
    first = table.columns[0]
    is_label = not (table.is_numeric(first) and (table.rows == 1 or find_name(first, VALUES)))
    others = [c for c in table.columns if c not in (*keys.values(), answer)]
    dated = sorted(filter(is_dated, others), key=lambda name: not is_period(name))
    time = period and (table.find(period) or next(iter(dated), None))
    times = [c for c in others if c == time or is_period(c)]
    if (
        not keys
        and prepared.area
        and first != answer
        and is_label
        and not (is_time(first) or first == time)
    ):
        keys = {prepared.area: first}
    for name, key in keys.items():
        labels, levels = table.labels(key), list(prepared.population[name].cat.categories)
        if not (same := same_labels(list(labels.categories), levels, name)):
            raise InputError(f"{table.name}: {key!r} has none of the levels {listed(levels, 3)}.")
        if spare := [label for label in labels.categories if label not in same]:
            notes.append(f"{table.name}: not in the population, so unused: {listed(spare)}.")
        places[name] = pd.Series(labels).astype(str).map(same)
    if time:
        places[period] = _periods(table, time, prepared.survey[period], prepared.recipe)
    if several := [c for c in times if c != time and table.level_count(c) > 1]:
        raise InputError(
            f"{table.name} has several periods in {several[0]!r}. Keep the rows of one."
        )
    others = [c for c in others if c not in (*keys.values(), *times)]
    if kept_answers(prepared):
        check_one_contest(table, places, [*keys.values(), answer, time])
    return Layout(places, others, answer)


def _periods(table: Table, column: str, asked: pd.Series, recipe: Recipe) -> pd.Series:
    """Each row's period, among those that the question was `asked` over."""
    where, labels = f"{table.name}: {column!r}", pd.Series(table.labels(column))
    if labels.isna().any():
        raise InputError(f"{where} is blank in some rows.")
    periods = list(asked.cat.categories[asked.cat.codes.min() : asked.cat.codes.max() + 1])
    return labels.astype(str).map(match_periods(labels.cat.categories, periods, where, recipe))


def kept_answers(prepared: Prepared) -> tuple[str, ...]:
    question = prepared.recipe.question
    return (*question.order, *question.yes, *question.no)


def answer_columns(table: Table, prepared: Prepared) -> set[str]:
    if columns := {c for answer in kept_answers(prepared) if (c := table.find(answer))}:
        return columns
    raise InputError(
        f"{table.name} needs a column named 'share', with 'category' if there are several "
        f"answers; or a column for each of {listed(kept_answers(prepared), 12)}."
    )


def value_column(table: Table, among: list[str], names: Sequence[str]) -> str | None:
    return next((c for name in names if (c := table.find(name)) in among), None)


def stack(columns: dict[str, np.ndarray], layout: Layout) -> pd.DataFrame:
    each = [layout.places.assign(category=name, value=columns[name]) for name in sorted(columns)]
    return pd.concat(each, ignore_index=True)


def in_answers(
    rows: pd.DataFrame, table: Table, prepared: Prepared, notes: list[str]
) -> pd.DataFrame:
    """With `category` in the question's labels, and blank for an answer that it leaves out.

    In a long table, parties that the poll does not name are its "Other", if it has one.
    """
    answers, labels = kept_answers(prepared), rows["category"].astype(str)
    same = same_labels(list(labels.unique()), answers, "category")
    left_out = prepared.recipe.question.leave_out
    if asides := [x for x in besides(labels.unique(), [*same, *left_out]) if not is_party(x)]:
        notes.append(f"{table.name}: not answers, so left out: {listed(asides)}.")
        rows, labels = rows[~labels.isin(asides)], labels[~labels.isin(asides)]
    if unknown := besides(labels.unique(), [*same, *left_out]):
        other = next((answer for answer in answers if label_key(answer) in _OTHERS), None)
        if not other or besides(answers, [*same.values(), other]) or unknown[0] in table.columns:
            raise InputError(
                f"{table.name} has {listed(unknown)}, but the question's answers are "
                f"{listed(answers, 20)}. Name each as the survey does, or remove it."
            )
        places = [rows[name] for name in rows if name in prepared.groups] or [np.zeros(len(rows))]
        check_renamed(table.name, pd.crosstab(places, labels) > 0, list(same))
        notes.append(f"{table.name}: counted as {other!r}: {listed(unknown, 12)}.")
        same |= dict.fromkeys(unknown, other)
    return rows.assign(category=labels.map(same))
