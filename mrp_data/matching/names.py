"""Other names for one thing: of a column, as gender for sex, and of a level, as Ohio for OH."""

import re
from collections.abc import Callable, Collection, Sequence

from mrp_data.files.labels import as_number, label_key
from mrp_data.files.table import Table, find_name
from mrp_data.geography.states import postal_code

_SAME_VARIABLE = (
    ("sex", "gender", "male", "female", "gender4", "geschlecht", "sexe", "sexo"),
    ("age", "agegroup", "ageband", "agecat", "ageyears", "ageclass", "alter", "âge", "edad"),
    ("race", "eth", "ethnicity", "raceethnicity", "ethnicgroup"),
    ("education", "educ", "edu", "educationalattainment"),
    ("state", "st", "statename", "stateabbr", "statecode", "statefips", "inputstate"),
    ("county", "countyfips", "countyname"),
    ("income", "faminc"),
    ("party", "pid3"),
)
_USUAL_NAMES = {word: words[0] for words in _SAME_VARIABLE for word in words}
_DEMOGRAPHICS = ("age", "sex", "race", "education", "income", "party")
_BIRTH_YEAR = ("birthyr", "birthyear", "yearofbirth", "yearborn", "yob")
_LAST_STATE, _LAST_TERRITORY = 56, 78  # as FIPS codes


def find_column(survey: Table, variable: str) -> str | None:
    """The survey's column with a population variable's name, or with another word for it."""
    found = find_variable(variable, survey.columns)
    if found is None and is_name_for(variable, "age"):
        return next((name for name in survey.columns if _letters(name) in _BIRTH_YEAR), None)
    return found


def find_variable(name: str, names: Collection[str]) -> str | None:
    """The one of `names` that is `name` in any spelling, or else is another word for it."""
    return find_name(name, names) or other_name(name, names)


def other_name(name: str, names: Collection[str]) -> str | None:
    found = [other for other in names if is_name_for(other, name)]
    return found[0] if len(found) == 1 else None


def is_name_for(name: str, variable: str) -> bool:
    """Whether two names mean one variable, as gender and sex do."""
    one, other = _letters(name), _letters(variable)
    return _USUAL_NAMES.get(one, one) == _USUAL_NAMES.get(other, other)


def is_demographic(name: str) -> bool:
    """Whether a variable describes people, even where it stands in for the area."""
    return any(is_name_for(name, word) for word in _DEMOGRAPHICS)


def same_labels(labels: Sequence[str], levels: Sequence[str], variable: str) -> dict[str, str]:
    """For each label that is another spelling or code of one of the levels, that level."""
    key: Callable[[str], str] = label_key
    if are_states(levels, variable):
        key = _state_key
        if not _could_be_fips(labels):
            labels = [label for label in labels if as_number(label) is None]
    known = {key(level): level for level in levels}
    return {label: known[key(label)] for label in labels if key(label) in known}


def are_states(levels: Sequence[str], variable: str) -> bool:
    numbers = [as_number(level) for level in levels]
    if None in numbers:
        return sum(postal_code(label_key(x)) is not None for x in levels) > 0.9 * len(levels)
    are_fips = _could_be_fips(levels) and all(0 < (n or 0) <= _LAST_TERRITORY for n in numbers)
    return are_fips and (len(levels) > 20 or bool(re.search("state|fips", label_key(variable))))


def _could_be_fips(labels: Sequence[str]) -> bool:
    """States numbered 1, 2, 3... use numbers that FIPS codes skip."""
    codes = (label for label in labels if 0 < (as_number(label) or 0) <= _LAST_STATE)
    return all(postal_code(label_key(code)) for code in codes)


def _letters(name: str) -> str:
    return re.sub(r"[ _./-]", "", label_key(name))


def _state_key(label: str) -> str:
    return postal_code(label) or postal_code(label_key(label)) or label_key(label)
