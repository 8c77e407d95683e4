"""Make any large survey into a data set, so that it can stand in for its own population."""

from collections.abc import Mapping, Sequence

import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.dataset import (
    NOT_STATED,
    RANKS,
    Dataset,
    Question,
    age_bands,
    survey_tables,
)
from mrp_data.files.labels import is_blank
from mrp_data.geography.states import STATE_REGIONS, postal_code

# The usual names of each role's column. `state` is the area, whatever kind of area it is.
ROLES = {
    "state": ("state",),
    "sex": ("sex", "gender", "female", "male"),
    "race": ("race", "eth", "ethnicity"),
    "age": ("age",),
    "education": ("education", "educ", "edu"),
    "income": ("income", "faminc"),
    "religion": ("religion",),
    "party": ("party", "pid3"),
}
MOST_LEVELS = 30
_NOT_QUESTIONS = {*ROLES, *RANKS.values(), "region", "n"}


def survey_dataset(
    survey: pd.DataFrame,
    questions: Sequence[str] | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    areas: pd.DataFrame | None = None,
    name: str = "the survey",
) -> Dataset:
    """A data set for `run_study` and `run_trial` from a table with a row a respondent.

    `columns` maps a role (state, sex, race, age, education, income, religion, party) to its
    column, where the name does not say. Questions are columns with two answers, by default all.
    `areas` has a row an area, with numeric predictors and optionally `region`. The result's
    `notes` say which column took each role, and count every row left out or recoded.
    """
    roles = _find_roles(survey, columns or {}, name)
    survey = survey.apply(_without_blank_labels)
    notes = [f"Columns: {', '.join(f'{role} = {column}' for role, column in roles.items())}."]
    chosen = _find_questions(survey, questions, roles, name)
    state = _area_labels(survey[roles["state"]])
    area_table = _area_table(state, areas, roles["state"], name)
    kept = state.isin(area_table["state"])
    if not kept.all():
        blank, other = state.isna().sum(), (~kept & state.notna()).sum()
        notes.append(f"Left out: {blank:,} rows with no area; {other:,} in DC, with no predictors.")
    table = pd.DataFrame({"state": state[kept].astype("category")})
    for role, column in roles.items():
        if role != "state":
            table[role] = _levels(survey.loc[kept, column], role, name, notes)
    answers = {question: _yes_no(survey.loc[kept, question]) for question in chosen}
    role_of = {column: role for role, column in roles.items()}
    return Dataset(
        name,
        name,
        **survey_tables(pd.concat([table, pd.DataFrame(answers)], axis=1), area_table),  # type: ignore[arg-type]
        predictors={column: column for column in area_table if column not in ("state", "region")},
        questions={q: Question(q, q, "Questions", same_as=role_of.get(q)) for q in chosen},
        notes=tuple(notes),
    )


def _without_blank_labels(column: pd.Series) -> pd.Series:
    """Words such as NA stand for no answer in a yes/no column; elsewhere they are levels."""
    if column.dtype.kind in "biuf" or column.nunique() <= 2:
        return column
    answers = column.mask(column.isin([v for v in column.dropna().unique() if is_blank(str(v))]))
    return answers if answers.nunique() == 2 else column


def _find_roles(survey: pd.DataFrame, given: Mapping[str, str], name: str) -> dict[str, str]:
    for role, column in given.items():
        if role not in ROLES:
            raise InputError(f"{listed([role])} is not a role; choose from {', '.join(ROLES)}.")
        if column not in survey:
            raise InputError(f"{name} has no column {listed([column])}.")
    free = {str(column).casefold(): column for column in survey if column not in given.values()}
    roles = {}
    for role, usual in ROLES.items():
        found = given.get(role) or next((free[key] for key in usual if key in free), None)
        if found is not None:
            roles[role] = found
    if "state" not in roles:
        raise InputError(f"{name} has no column 'state': say which holds the area (state=COLUMN).")
    return roles


def _find_questions(
    survey: pd.DataFrame, given: Sequence[str] | None, roles: Mapping[str, str], name: str
) -> list[str]:
    if given is None:
        others = [column for column in survey if column not in {*roles.values(), *_NOT_QUESTIONS}]
        given = [column for column in others if survey[column].nunique() == 2]
        if not given:
            raise InputError(f"{name} has no yes/no question: no column has just two answers.")
    for question in given:
        if question not in survey:
            raise InputError(f"{name} has no column {listed([question])}.")
        if question in _NOT_QUESTIONS:
            raise InputError(f"{listed([question])} is the name of a cell variable: rename it.")
        if survey[question].nunique() != 2:
            answers = listed(survey[question].dropna().unique()) or "none"
            raise InputError(f"{name}: {listed([question])} needs two answers, and has {answers}.")
    return list(dict.fromkeys(given))


def _yes_no(answers: pd.Series) -> pd.Series:
    """The later of two answers counts as yes. Every metric is the same either way round."""
    codes, _ = pd.factorize(answers, sort=True)
    return pd.Series(codes, answers.index, dtype="float32").where(codes >= 0)


def _area_labels(column: pd.Series) -> pd.Series:
    """Postal codes if the areas are US states; otherwise the labels as text."""
    labels = {label: postal_code(label) for label in column.dropna().unique()}
    # Plain numbers are as likely to be districts as FIPS codes.
    if pd.api.types.is_numeric_dtype(column) or not all(labels.values()):
        labels = {label: str(label).removesuffix(".0") for label in labels}
    return column.astype(object).map(labels).astype("str")


def _area_table(state: pd.Series, areas: pd.DataFrame | None, key: str, name: str) -> pd.DataFrame:
    table = pd.DataFrame({"state": sorted(state.dropna().unique())})
    if areas is not None:
        key = key if key in areas else "state"
        if key not in areas:
            raise InputError(f"The table of areas has no column {listed([key])}.")
        labels = _area_labels(areas[key])
        if labels.duplicated().any():
            raise InputError(f"The table of areas repeats {listed(labels[labels.duplicated()])}.")
        missing = set(table["state"]) - set(labels) - {"DC"}
        if missing:
            raise InputError(f"The table of areas lacks {listed(sorted(missing))}, in {name}.")
        used = [c for c in areas if c != key and (c == "region" or areas[c].dtype.kind in "iuf")]
        table = table.merge(areas[used].assign(state=labels), on="state")
        for column in used:
            if len(blank := table.loc[table[column].isna(), "state"]):
                raise InputError(f"The table of areas has no {column!r} for {listed(blank)}.")
    if len(table) < 2:
        raise InputError(f"{name} needs respondents in at least two areas.")
    if "region" not in table and table["state"].isin(STATE_REGIONS).all():
        table["region"] = table["state"].map(STATE_REGIONS)
    return table


def _levels(column: pd.Series, role: str, name: str, notes: list[str]) -> pd.Series:
    numeric = column.dtype.kind in "iuf"
    if role == "age" and numeric and column.nunique() > MOST_LEVELS:
        if len(odd := column[(column < 18) | (column > 120)]):
            raise InputError(f"{name}: {column.name!r} has {odd.iloc[0]:g}, not an adult's age.")
        column = age_bands(column)
        notes.append(f"{column.name}: years are grouped into six bands.")
    if column.nunique() > MOST_LEVELS:
        raise InputError(
            f"{name}: {column.name!r} has {column.nunique():,} values; group them into at most "
            f"{MOST_LEVELS} levels."
        )
    levels = column.astype("category").cat.remove_unused_categories().cat.rename_categories(str)
    if blanks := levels.isna().sum():
        notes.append(f"{column.name}: {blanks:,} blanks form the level {NOT_STATED!r}.")
        if NOT_STATED not in levels.cat.categories:
            levels = levels.cat.add_categories(NOT_STATED)
        levels = levels.fillna(NOT_STATED)
    return levels.cat.as_ordered() if numeric else levels
