"""Make any large survey into a data set, so that it can stand in for its own population."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from mrp_analysis.preparation.amounts import is_continuous
from mrp_analysis.preparation.question import outcome, settle
from mrp_analysis.preparation.questions import few_answers
from mrp_analysis.recipe import Question
from mrp_core.errors import InputError, Remedy, listed
from mrp_data import dataset
from mrp_data.dataset import CELL_VARIABLES, NOT_STATED, Dataset, SurveyQuestion
from mrp_data.files.labels import as_number, is_declined
from mrp_data.files.table import Table
from mrp_data.geography.states import STATE_REGIONS, postal_code
from mrp_data.matching.assembly import read_population
from mrp_data.matching.choices import Match
from mrp_data.matching.joins import join
from mrp_data.matching.levels import match_levels
from mrp_data.matching.names import are_states, is_name_for
from mrp_data.meaning.strays import check_no_codes
from mrp_data.meaning.words import is_code, yes_answers

ROLES = ("state", *CELL_VARIABLES, "past_vote")  # `state` is the area, of whatever kind
MOST_LEVELS = 30
RESERVED = {*ROLES, *dataset.RANKS.values(), "region", "n"}


def survey_dataset(
    survey: pd.DataFrame,
    questions: Sequence[str] | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    areas: pd.DataFrame | None = None,
    name: str = "the survey",
) -> Dataset:
    """A data set for `run_study` and `run_trial` from a table with a row a respondent.

    `columns` maps a role (state, sex, race, age, education, income, religion, party, past_vote) to
    its column, where the name does not say. Questions are by default all the columns with two
    answers, and may also name continuous ones. `areas` has a row an area, with numeric predictors
    and optionally `region`. The result's `notes` say which column took each role, and count every
    row left out or recoded.

    >>> people = mrp.load_dataset("cces-2016").survey[["state", "age", "liberal"]]
    >>> list(mrp.survey_dataset(people).questions)
    ['liberal']
    """
    table, given = Table.from_frame(survey, name), columns or {}
    if strays := [role for role in given if role not in ROLES]:
        raise InputError(f"{listed(strays)} is not a role; choose from {', '.join(ROLES)}.")
    roles = find_roles(table.columns, {role: table.column(c) for role, c in given.items()})
    if "state" not in roles:
        message = f"{name} has no column 'state': give that role to the column of areas."
        raise InputError(message, Remedy("columns", "state", value="COLUMN"))
    notes = [f"Columns: {', '.join(f'{r} = {c}' for r, c in roles.items())}.", *table.notes]
    rows = pd.DataFrame({role: _levels(table, c, role, notes) for role, c in roles.items()})

    asked, role_of = {}, {column: role for role, column in roles.items()}
    others = [column for column in table.columns if column not in {*role_of, *RESERVED}]
    for column in map(table.column, questions or others):
        if column in RESERVED:
            raise InputError(f"{column!r} is the name of a cell variable: rename it.")
        if _has_two_answers(table, column) or (questions and is_continuous(table, column)):
            question = settle(table, Question(column=column))
            rows[column], family = outcome(table, question), question.family or "binary"
            title = table.codebook(column).question or column
            asked[column] = SurveyQuestion(column, title, "Questions", family, role_of.get(column))
        elif questions:
            answers = listed(table.labels(column).categories) or "none"
            raise InputError(f"{name}: {column!r} needs two answers or amounts, and has {answers}.")
    if not asked:
        raise InputError(f"{name} has no yes/no question: no column has just two answers.")

    areas = _area_table(rows["state"].cat.categories, areas, name)
    if not (kept := rows["state"].isin(areas["state"])).all():
        blank, other = rows["state"].isna().sum(), (~kept & rows["state"].notna()).sum()
        notes.append(f"Left out: {blank:,} rows with no area; {other:,} in DC, with no predictors.")
    for role, column in roles.items():
        if role != "state" and (blanks := rows.loc[kept, role].isna().sum()):
            notes.append(f"{column}: {blanks:,} blanks form the level {NOT_STATED!r}.")
            rows[role] = rows[role].cat.add_categories({NOT_STATED} - {*rows[role].cat.categories})
            rows[role] = rows[role].fillna(NOT_STATED)
        rows[role] = rows[role].where(kept).cat.remove_unused_categories()
    tables: dict[str, Any] = dataset.survey_tables(rows[kept], areas)
    predictors = {column: column for column in areas if column not in ("state", "region")}
    return Dataset(name, name, **tables, predictors=predictors, questions=asked, notes=tuple(notes))


def _has_two_answers(table: Table, column: str) -> bool:
    """Yes and no may each be written in several ways."""
    if len(answers := few_answers(table, column)) <= 2:
        return len(answers) == 2
    return yes_answers(answers, table.codes(column)) is not None


def find_roles(names: Sequence[str], given: Mapping[str, str]) -> dict[str, str]:
    """For each role that has one, the name given for it, or else the first that means the same."""
    roles, free = {}, [name for name in names if name not in given.values()]
    for role in ROLES:
        alike = sorted((n for n in free if is_name_for(n, role)), key=lambda n: n.lower() != role)
        if found := given.get(role) or next(iter(alike), None):
            roles[role] = found
    return roles


def _levels(table: Table, column: str, role: str, notes: list[str]) -> pd.Categorical:
    """A role's column, matched to postal codes, to bands of age, or else to its own labels."""
    levels, is_numeric = list(table.labels(column).categories), table.is_numeric(column)
    if role == "state":
        levels = [x for x in levels if not (is_declined(x) or (as_number(x) or 0) < 0)]
    if role == "state" and are_states(levels, column):
        levels = sorted({postal_code(label) or label for label in levels})
    elif role == "age" and is_numeric and len(levels) > MOST_LEVELS:
        levels = dataset.AGE_BANDS
        notes.append(f"{column}: years are grouped into six bands; any beyond them are blanks.")
    if role != "state" and len(levels) > MOST_LEVELS:
        raise InputError(f"{table.name}: group {column!r} into at most {MOST_LEVELS} levels.")
    labels = match_levels(table, column, role, levels, Match()).matched()
    return labels if is_numeric else labels.as_unordered()


def _area_table(states: pd.Index, areas: pd.DataFrame | None, name: str) -> pd.DataFrame:
    if len(table := pd.DataFrame({"state": states})) < 2:
        raise InputError(f"{name} needs respondents in at least two areas.")
    if areas is not None:
        source = Table.from_frame(areas, "The table of areas")
        people = read_population(Table.from_frame(table.assign(n=1), name), count="n", area="state")
        _, key, rows = join(source, people)
        row_of = pd.Series(rows, people.levels("state"))
        if len(missing := row_of.index[row_of < 0].difference(["DC"])):
            raise InputError(f"The table of areas lacks {listed(missing)}, in {name}.")
        row_of = row_of[row_of >= 0]
        numeric = [
            c
            for c in source.columns
            if c not in (key, *RESERVED) and source.is_numeric(c) and not is_code(c)
        ]
        areas = pd.DataFrame({name: source.numbers(name) for name in numeric}, range(source.rows))
        if "region" in source.columns:
            areas["region"] = source.labels("region")
        areas = areas.loc[row_of]
        used = [
            c for c in source.columns if c in areas and (c == "region" or areas[c].nunique() > 1)
        ]
        table = table.merge(areas[used].assign(state=row_of.index))
        for column in used:
            if len(blank := table.loc[table[column].isna(), "state"]):
                raise InputError(f"The table of areas has no {column!r} for {listed(blank)}.")
            if column != "region":
                check_no_codes(table[column].to_numpy(), f"The table of areas: {column!r}")
    if "region" not in table and table["state"].isin(STATE_REGIONS).all():
        table["region"] = table["state"].map(STATE_REGIONS)
    return table
