"""Tables about a question's answers by area or group: known totals, and who stands."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mrp_analysis.preparation.prepare import Prepared
from mrp_analysis.preparation.question import besides
from mrp_analysis.preparation.time import is_time, match_periods, time_column
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import is_total, label_key
from mrp_data.files.table import Table, find_name
from mrp_data.matching.names import find_column, same_labels
from mrp_data.meaning.words import is_period, yes_answers

_VALUES = ("share", "mean", "votes")
_ANSWER_COLUMNS = ("category", "party", "answer", "candidate")
_OTHERS = ("other", "others", "someone else")


class _Layout(NamedTuple):
    places: pd.DataFrame  # in the population's labels, and blank where it lacks them
    others: list[str]  # the table's remaining columns
    answer: str | None  # the column of answers, if the table is long


def known_totals(
    tables: Sequence[Table], prepared: Prepared, notes: list[str]
) -> list[pd.DataFrame]:
    """The recipe's overall total and each table's, as `poststratify` takes them."""
    totals = [_read_totals(table, prepared, notes) for table in tables]
    if isinstance(total := prepared.recipe.total, dict):
        given = pd.DataFrame({"category": list(total), "share": list(total.values())})
        totals.append(_read_totals(Table.from_frame(given, "The known totals"), prepared, notes))
    elif total is not None:
        if prepared.recipe.question.has_categories:
            message = "This question has several answers: say which one each total is for."
            raise InputError(message, Remedy("total", "ANSWER", value="SHARE"))
        totals.append(pd.DataFrame({"share": [total]}))
    if any(prepared.area not in each for each in totals):
        prepared.check_breakdown([])
    return totals


def read_standing(table: Table, prepared: Prepared, notes: list[str]) -> pd.DataFrame:
    """A row a candidate, from such a table or from one of votes, where none means no candidate."""
    if not prepared.recipe.question.has_categories:
        raise InputError(f"{table.name} says who stands, which needs a choice among all parties.")
    layout = _layout(table, prepared, notes)
    if layout.places.columns.empty or not (layout.answer or layout.others):
        raise InputError(f"{table.name} needs a column of areas, and one named 'category'.")
    if layout.answer:
        value = _value_column(table, layout.others, ("stands", *_VALUES))
        stands = _stands(table, value) if value else np.ones(table.rows)
        rows = layout.places.assign(category=table.labels(layout.answer), value=stands)
    else:
        rows = _stack({c: _stands(table, c) for c in _answer_columns(table, prepared)}, layout)
    rows = _in_answers(rows[rows.pop("value") > 0], table, prepared, notes)
    return rows.dropna().drop_duplicates()


def _read_totals(table: Table, prepared: Prepared, notes: list[str]) -> pd.DataFrame:
    """From a column of shares or means; or from shares or votes by answer, long or wide."""
    question = prepared.recipe.question
    layout = _layout(table, prepared, notes, prepared.period)
    where, voters = list(layout.places), table.find("voters")
    numeric = [c for c in layout.others if table.is_numeric(c) and c != voters]
    value = _value_column(table, numeric, _VALUES) or (numeric[0] if len(numeric) == 1 else None)
    if layout.answer and value:
        rows = layout.places.assign(
            category=table.labels(layout.answer), value=table.numbers(value)
        )
    elif value and not question.has_categories:
        rows = layout.places.assign(value=table.numbers(value))
    else:
        columns = {c: table.numbers(c, are_counts=True) for c in numeric if not is_total(c)}
        if not (named := _answer_columns(table, prepared)) <= columns.keys():
            raise InputError(f"{table.name}: its columns {listed(named)} must hold numbers.")
        # Other columns would change what votes are a share of, so they must be explained.
        are_votes = max(np.nanmax(columns[name]) for name in named) > 100
        rows = _stack({c: x for c, x in columns.items() if are_votes or c in named}, layout)
    if "category" not in rows and rows["value"].isna().any():
        raise InputError(f"{table.name}: {value!r} is blank in some rows.")
    if blank := int(rows["value"].isna().sum()):
        notes.append(f"{table.name}: totals that are blank, and so unused: {blank:,}.")
    if voters:
        rows["voters"] = np.resize(table.numbers(voters, are_counts=True), len(rows))
    rows = rows.dropna().rename(columns={"value": "share"})
    if "category" in rows:
        rows = _as_shares(rows, where, table, prepared, notes)
    elif question.are_shares and rows["share"].median() > 1:
        rows["share"] /= 100
    recipe = prepared.recipe
    is_vote = recipe.chain or recipe.election or recipe.past_vote
    if is_vote and prepared.area in where and "voters" not in rows:
        notes.append(
            f"{table.name} does not give every area's voters, so areas add up by their people, or "
            "by modelled turnout. If its shares are of votes, add a column 'voters'."
        )
    if question.are_shares and len(wrong := rows["share"][~rows["share"].between(0, 1)]):
        raise InputError(
            f"{table.name} must hold shares between 0 and 1, or percentages; one is "
            f"{wrong.iloc[0]:.0%}."
        )
    return rows


def _as_shares(
    rows: pd.DataFrame, where: list[str], table: Table, prepared: Prepared, notes: list[str]
) -> pd.DataFrame:
    """Each answer's share, or that of yes, among the answers that the question keeps."""
    question, most = prepared.recipe.question, rows["share"].max()
    are_votes = most > 100 or bool(table.find("votes"))
    if not are_votes and rows.duplicated([*where, "category"]).any():
        raise InputError(f"{table.name} has more than one row for an area and answer.")
    rows = _in_answers(rows, table, prepared, notes).assign(all=0)

    def sums(kept: pd.Series) -> pd.Series:
        return (rows["share"] * kept).groupby([rows[n] for n in (*where, "all")]).transform("sum")

    is_kept = rows["category"].notna()
    base = sums(is_kept) if are_votes else (100 if most > 1 else 1) - sums(~is_kept)
    rows["share"] /= base
    of_people = [name for name in where if name != prepared.period]
    places = len(prepared.population[of_people].drop_duplicates()) if of_people else 0
    places *= rows[prepared.period].nunique() if prepared.period in where else 1
    # Votes weight the areas only if every area has them.
    if are_votes and "voters" not in rows and 0 < places == len(rows[where].drop_duplicates()):
        rows["voters"] = base
    rows = rows.dropna()
    if not question.has_categories:
        if not (is_yes := rows["category"].isin(question.yes)).any():
            raise InputError(f"{table.name} has no total for {listed(question.yes)}.")
        rows = rows.assign(share=rows["share"] * is_yes).drop(columns="category")
    keys = [name for name in rows if name != "share"]
    return rows.groupby(keys, as_index=False)["share"].sum().drop(columns="all")


def _layout(
    table: Table, prepared: Prepared, notes: list[str], period: str | None = None
) -> _Layout:
    """With the `period` of a trend, the table's column of time is one of its places."""
    question, places = prepared.recipe.question, pd.DataFrame(index=range(table.rows))
    keys = {name: column for name in prepared.groups if (column := find_column(table, name))}
    # A column named `party` holds answers only if the population has no such variable.
    names = [table.find(name) for name in (*_ANSWER_COLUMNS, str(question.column))]
    free = (c for c in names if c and c not in keys.values() and _answers(prepared))
    answer = next((c for c in free if not table.is_numeric(c) or c == names[0]), None)
    if answer and table.labels(answer).isna().any():
        raise InputError(f"{table.name}: {answer!r} is blank in some rows.")
    first = table.columns[0]
    is_label = not (table.is_numeric(first) and (table.rows == 1 or find_name(first, _VALUES)))
    time = period and time_column(table, period)
    times = [c for c in table.columns if c == time or is_period(c)]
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
    if dated := [c for c in times if c != time and table.level_count(c) > 1]:
        raise InputError(f"{table.name} has several periods in {dated[0]!r}. Keep the rows of one.")
    others = [c for c in table.columns if c not in (*keys.values(), answer, *times)]
    return _Layout(places, others, answer)


def _periods(table: Table, column: str, asked: pd.Series, recipe: Recipe) -> pd.Series:
    """Each row's period, among those that the question was `asked` over."""
    where, labels = f"{table.name}: {column!r}", pd.Series(table.labels(column))
    if labels.isna().any():
        raise InputError(f"{where} is blank in some rows.")
    periods = list(asked.cat.categories[asked.cat.codes.min() : asked.cat.codes.max() + 1])
    return labels.astype(str).map(match_periods(labels.cat.categories, periods, where, recipe))


def _answers(prepared: Prepared) -> tuple[str, ...]:
    question = prepared.recipe.question
    return (*question.order, *question.yes, *question.no)


def _answer_columns(table: Table, prepared: Prepared) -> set[str]:
    if columns := {c for answer in _answers(prepared) if (c := table.find(answer))}:
        return columns
    raise InputError(
        f"{table.name} needs a column named 'share', with 'category' if there are several "
        f"answers; or a column for each of {listed(_answers(prepared), 12)}."
    )


def _value_column(table: Table, among: list[str], names: Sequence[str]) -> str | None:
    return next((c for name in names if (c := table.find(name)) in among), None)


def _stands(table: Table, column: str) -> np.ndarray:
    """Votes, or else yes and no."""
    if table.is_numeric(column):
        return table.numbers(column, are_counts=True)
    labels = table.labels(column)
    if (yes := yes_answers(list(labels.categories))) is None:
        raise InputError(f"{table.name}: {column!r} must say yes or no, or hold votes.")
    return labels.isin(yes).astype(float)


def _stack(columns: dict[str, np.ndarray], layout: _Layout) -> pd.DataFrame:
    each = [layout.places.assign(category=name, value=columns[name]) for name in sorted(columns)]
    return pd.concat(each, ignore_index=True)


def _in_answers(
    rows: pd.DataFrame, table: Table, prepared: Prepared, notes: list[str]
) -> pd.DataFrame:
    """With `category` in the question's labels, and blank for an answer that it leaves out.

    In a long table, parties that the poll does not name are its "Other", if it has one.
    """
    answers, labels = _answers(prepared), rows["category"].astype(str)
    same = same_labels(list(labels.unique()), answers, "category")
    left_out = prepared.recipe.question.leave_out
    if unknown := besides(labels.unique(), [*same, *left_out]):
        other = next((answer for answer in answers if label_key(answer) in _OTHERS), None)
        if not other or besides(answers, [*same.values(), other]) or unknown[0] in table.columns:
            raise InputError(
                f"{table.name} has {listed(unknown)}, but the question's answers are "
                f"{listed(answers, 20)}. Name each as the survey does, or remove it."
            )
        notes.append(f"{table.name}: counted as {other!r}: {listed(unknown, 12)}.")
        same |= dict.fromkeys(unknown, other)
    return rows.assign(category=labels.map(same))
