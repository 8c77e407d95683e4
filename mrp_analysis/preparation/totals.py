"""Known totals, from the recipe and from tables of shares, means or votes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mrp_analysis.ballots import VOTE_COLUMNS, is_all_votes, is_party, name_parties
from mrp_analysis.preparation.answer_tables import (
    VALUES,
    Layout,
    answer_columns,
    in_answers,
    kept_answers,
    read_layout,
    stack,
    value_column,
)
from mrp_analysis.preparation.prepare import Prepared
from mrp_analysis.preparation.question import besides
from mrp_analysis.recipe import Question, Recipe
from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import is_total
from mrp_data.files.table import Table
from mrp_data.matching.counts import SHARE_WORDS, words_of
from mrp_data.meaning.words import yes_answers

_NEARLY_ALL = 0.98  # rounded shares may add up to this with no party missing
_ALL = "(all votes)"  # a column of tables of votes alone; zero where it is unknown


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


def _read_totals(table: Table, prepared: Prepared, notes: list[str]) -> pd.DataFrame:
    """From a column of shares or means; or from shares or votes by answer, long or wide."""
    question = prepared.recipe.question
    layout = read_layout(table, prepared, notes, prepared.period)
    where, voters = list(layout.places), table.find("voters")
    numeric = [c for c in layout.others if table.is_numeric(c) and c != voters]
    value = value_column(table, numeric, VALUES) or (numeric[0] if len(numeric) == 1 else None)
    is_wide = any(map(table.find, kept_answers(prepared))) and value in (None, table.find("votes"))
    if layout.answer and value:
        rows = _long(table, layout, numeric, value)
    elif value and not (question.has_categories or is_wide):
        _check_is_of_yes(table, value, question)
        rows = layout.places.assign(share=table.numbers(value))
        if rows["share"].isna().any():
            raise InputError(f"{table.name}: {value!r} is blank in some rows.")
    else:
        rows = _wide(table, layout, numeric, prepared)
    if blank := int(rows["share"].isna().sum()):
        notes.append(f"{table.name}: totals that are blank, and so unused: {blank:,}.")
    if voters:
        rows["voters"] = np.resize(table.numbers(voters, are_counts=True), len(rows))
    rows = rows.dropna()
    if "category" in rows:
        rows = _as_shares(rows, where, table, prepared, notes)
    elif question.are_shares and rows["share"].median() > 1:
        rows["share"] /= 100
    if _is_vote(prepared.recipe) and prepared.area in where and "voters" not in rows:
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


def _is_vote(recipe: Recipe) -> bool:
    return bool(recipe.chain or recipe.election or recipe.past_vote)


def _check_is_of_yes(table: Table, column: str, question: Question) -> None:
    """A lone column of numbers is the share of yes, unless its name says otherwise."""
    name = " ".join(w for w in sorted(words_of(column) - SHARE_WORDS) if not w.isdecimal())
    named = [
        x for x, to in name_parties([*question.yes, *question.no], [name]).items() if to == name
    ]
    is_turnout = "turnout" in words_of(column) and yes_answers(question.yes) is None
    is_turnout = is_turnout and "vot" not in question.measure.lower()
    if not question.is_of(column) and (is_turnout or (named and not {*named} & {*question.yes})):
        raise InputError(
            f"{table.name} has {column!r}, but the estimates are of {question.measure!r}. "
            "Give that share, in a column named 'share'."
        )


def _long(table: Table, layout: Layout, numeric: list[str], value: str) -> pd.DataFrame:
    """Votes if it has them, and else shares, with `_ALL` votes in each row's place if it says."""
    counted = value_column(table, numeric, VOTE_COLUMNS)
    labels = table.labels(str(layout.answer))
    rows = layout.places.assign(category=labels, share=table.numbers(counted or value))
    if not counted and rows["share"].max() <= 100:
        return rows
    where = list(layout.places)
    is_all = labels.isin(list(filter(is_all_votes, labels.categories)))
    whole = _sums(rows["share"] * is_all, rows, where)
    if total := next((c for c in numeric if c not in (counted, value) and is_all_votes(c)), None):
        # A table by county gives each one's total; one by area gives the area's in every row.
        totals = rows[where].assign(total=table.numbers(total, are_counts=True))
        whole = _sums(totals["total"].mask(totals.duplicated()), rows, where)
    elif counted and counted != value:
        shares = pd.Series(table.numbers(value))
        shares /= 100 if shares.max() > 1 else 1
        mean = _sums(rows["share"], rows, where) / _sums(rows["share"].notna(), rows, where)
        if labels.categories.size > 1 and np.allclose(rows["share"], mean, equal_nan=True):
            # They are each place's votes, and not each party's.
            return rows.assign(share=shares * rows["share"], **{_ALL: rows["share"]})
        part = _sums(shares * ~is_all, rows, where)  # which shows whether any party is missing
        whole = _sums(rows["share"] * ~is_all, rows, where) / part.where(part < _NEARLY_ALL, 1)
    return rows.assign(**{_ALL: whole.fillna(0)})


def _wide(table: Table, layout: Layout, numeric: list[str], prepared: Prepared) -> pd.DataFrame:
    """As `_long`, from a column for each answer."""
    if not (named := answer_columns(table, prepared)) <= set(numeric):
        raise InputError(f"{table.name}: its columns {listed(named)} must hold numbers.")
    numbers = pd.DataFrame({c: table.numbers(c, are_counts=True) for c in numeric})
    totals = [c for c in numeric if is_all_votes(c) and c not in named]
    whole = numbers[totals].max(axis=1)
    # Beside percentages, a bare "Total" may be the size of the sample that they came from.
    are_votes = _is_vote(prepared.recipe) or not all(map(is_total, totals))
    if (most := numbers[list(named)].max(axis=None)) > 100:
        # Other columns would change what votes are a share of, so they must be explained.
        numbers = numbers[[c for c in numeric if c in named or is_party(c)]]
    elif are_votes and whole.median() > 101:
        numbers = numbers[list(named)].mul(whole / (100 if most > 1 else 1), axis=0)
    else:
        return stack(dict(numbers[list(named)]), layout).rename(columns={"value": "share"})
    rows = stack(dict(numbers), layout).rename(columns={"value": "share"})
    whole = _sums(whole, layout.places, list(layout.places))
    return rows.assign(**{_ALL: np.resize(whole, len(rows))})


def _sums(values: pd.Series, rows: pd.DataFrame, where: list[str]) -> pd.Series:
    """For each row, the sum of the values in its place."""
    return values.groupby([rows[n] for n in where] or np.zeros(len(rows))).transform("sum")


def _as_shares(
    rows: pd.DataFrame, where: list[str], table: Table, prepared: Prepared, notes: list[str]
) -> pd.DataFrame:
    """Each answer's share, or that of yes, among the answers that the question keeps."""
    question, answers, are_votes = prepared.recipe.question, kept_answers(prepared), _ALL in rows
    if not are_votes and rows.duplicated([*where, "category"]).any():
        raise InputError(f"{table.name} has more than one row for an area and answer.")
    rows = in_answers(rows, table, prepared, notes)
    is_kept = rows["category"].notna()
    kept, left_out = (_sums(rows["share"] * each, rows, where) for each in (is_kept, ~is_kept))
    if are_votes:
        whole = rows.pop(_ALL)
        if (lacking := besides(answers, rows["category"].dropna().unique())) and not whole.all():
            raise InputError(
                f"{table.name} has votes, but none for {listed(lacking)}. Add them, if only as "
                "zeros, or add a column 'total'."
            )
        # The rest of a total is not for a party that has votes elsewhere, and so did not stand.
        base = np.maximum(whole - left_out, kept) if lacking else kept
    else:
        base = (100 if rows["share"].max() > 1 else 1) - left_out
        if not question.has_categories:  # with every side's share, the rest is of other answers
            sides = _sums(is_kept & ~rows.duplicated([*where, "category"]), rows, where)
            base = kept.where(sides == len(answers), base)
    rows["share"] /= base
    of_people = [name for name in where if name != prepared.period]
    places = len(prepared.population[of_people].drop_duplicates()) if of_people else 0
    places *= rows[prepared.period].nunique() if prepared.period in where else 1
    # Votes weight the areas only if every area has them.
    are_votes = are_votes and base.median() > 101  # else they are percentages
    if are_votes and "voters" not in rows and 0 < places == len(rows[where].drop_duplicates()):
        rows["voters"] = base
    rows = rows.dropna()
    if not question.has_categories:
        if not (is_yes := rows["category"].isin(question.yes)).any():
            raise InputError(f"{table.name} has no total for {listed(question.yes)}.")
        rows = rows.assign(share=rows["share"] * is_yes).drop(columns="category")
    keys = ["all", *(name for name in rows if name != "share")]
    return rows.assign(all=0).groupby(keys, as_index=False)["share"].sum().drop(columns="all")
