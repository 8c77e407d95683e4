"""Likely matches, for the user to confirm. None is ever used without that."""

import difflib
import re
from collections.abc import Collection, Sequence

from mrp_data.files.labels import as_band, label_key
from mrp_data.files.table import Table
from mrp_data.matching.names import find_column, is_name_for, same_labels
from mrp_data.matching.wordings import by_meaning
from mrp_data.meaning.words import yes_answers

_MOST_LEVELS = 1_000
_MOST_COLUMNS_READ = 40
_ASKS_AGE = re.compile(r"(?i)how old are you\b|what(.s| is) your age|year were you born")
# Words that turn a label's meaning round, or move it along a scale.
_QUALIFIER = re.compile(
    r"no|not|non\w*|never|neither|nor|without|except|excl\w*|other|ex|former\w*|some\w*|very|t"
    r"|less|more|under|over|below|above|nicht|kein\w*|ohne|pas|sans|sin|sem|não|niet|geen|\d+"
)


def suggest_column(survey: Table, variable: str, levels: Sequence[str]) -> str | None:
    """A likely column: by its name, by the question that it holds, or by its labels."""
    mentions = re.compile(rf"(?<![a-z]){re.escape(label_key(variable))}(?![a-z])").search
    texts = {c: label_key(f"{c} {survey.codebook(c).question}") for c in survey.columns}
    likely = sorted((c for c in texts if mentions(texts[c])), key=lambda c: len(texts[c]))
    if named := find_column(survey, variable) or next(iter(likely), None):
        return named
    return unnamed_column(survey, variable, levels)


def unnamed_column(
    survey: Table, variable: str, levels: Sequence[str], taken: Collection[str | None] = ()
) -> str | None:
    """A column that asks for an age, or has a variable's own labels. Any may have yes and no."""
    columns = [column for column in survey.columns if column not in taken]
    for column in columns if is_name_for(variable, "age") else ():
        if _ASKS_AGE.search(f"{column} {survey.codebook(column).question}"):
            return column
    if yes_answers(levels) is not None:
        return None
    survey.load(first := columns[:_MOST_COLUMNS_READ])
    return next((column for column in first if holds_levels(survey, column, levels)), None)


def holds_levels(table: Table, column: str, levels: Sequence[str]) -> bool:
    """Whether most of a column's labels are among the levels. Short codes prove nothing."""
    if not 0 < (size := table.level_count(column)) <= 2 * len(levels):
        return False
    labels = [x for x in table.labels(column).categories if len(x) > 2 or not x.isdigit()]
    return len(same_labels(labels, levels, column)) > size / 2


def suggest_level(label: str, levels: Sequence[str]) -> str | None:
    """The one level that means what a label does, or else that has its words."""
    if as_band(label) or len(levels) > _MOST_LEVELS:
        return None
    alike = by_meaning([label], levels).get(label)
    if alike is None:
        alike = [level for level in levels if _resembles(label, level)]
        named = [level for level in levels if set(_words(level)) <= set(_words(label))]
        alike = list({*alike, *named}) if alike else []  # "Black or Hispanic" is neither
    return alike[0] if len(alike) == 1 else None


def _words(label: str) -> list[str]:
    return re.findall(r"\w+", label_key(label))


def _resembles(label: str, level: str) -> bool:
    """The same words, shortened or misspelt, and perhaps more that do not qualify them."""
    short, long = sorted((_words(label), _words(level)), key=len)
    if list(filter(_QUALIFIER.fullmatch, short)) != list(filter(_QUALIFIER.fullmatch, long)):
        return False
    are_initials = len(long) > 1 and short == ["".join(word[0] for word in long)]
    return are_initials or (bool(short) and all(map(_is_same_word, short, long, strict=False)))


def _is_same_word(one: str, other: str) -> bool:
    """A negating prefix or ending changes one end of a word, as in unemployed and childless."""
    if one.endswith("less") != other.endswith("less"):
        return False
    if one.startswith(other) or other.startswith(one):
        return True
    return one[:3] == other[:3] and difflib.SequenceMatcher(None, one, other).ratio() >= 0.8
