"""What the header of a wide table's column says: the level of each variable that it counts."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from mrp_data.files.labels import as_band, is_everyone
from mrp_data.matching.bands import OLDEST
from mrp_data.matching.counts import PEOPLE_WORDS, SHARE_WORDS, words_of
from mrp_data.matching.wordings import meaning

UNNAMED = ""  # the variable of a level that is neither a sex nor a band
_NOT_COUNTS = re.compile(
    r"margin of error|annotation|\bmoe\b|conf(idence)?\b|^flags?$", re.IGNORECASE
)
_UNITS = PEOPLE_WORDS | SHARE_WORDS | {"estimate", "number", "sex", "age", "t"}


def is_aside(title: str) -> bool:
    """Whether a column only comments on another."""
    return bool(_NOT_COUNTS.search(title))


def read_headers(titles: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """For each column, variable -> level. A total has none.

    data.census.gov writes `Estimate!!Total:!!Male:!!18 to 24 years`, Nomis `Sex: Male; Age: 18 to
    24; measures: Value`, stacked headers give `Males: 18-24`, and people write `male_18_24`.
    """
    below = defaultdict(set)
    for title in titles.values():
        below[title.partition(": ")[0]].add(title.partition(": ")[2])
    # Words before a colon name a variable, unless other words head the same columns.
    repeats = Counter(frozenset(rest) for rest in below.values())
    crossed = {start for start, rest in below.items() if repeats[frozenset(rest)] > 1}
    return {column: _levels(title, crossed) for column, title in titles.items()}


def _levels(title: str, crossed: set[str]) -> dict[str, str]:
    levels: dict[str, str] = {}
    bare: list[str] = []
    if "!!" in title:
        bare = [part.strip(": ") for part in title.split("!!")]
    elif ": " not in title:
        bare = _pieces(re.sub(r"^([MF])(?=\d)", r"\1 ", title, flags=re.IGNORECASE))
    else:
        for part in title.split("; "):
            name, _, level = part.partition(": ")
            is_level = name in crossed or _variable(name) or name.lower() in PEOPLE_WORDS
            if not level or ("; " not in title and (is_level or is_everyone(name))):
                bare += part.split(": ")
            elif name.lower() != "measures" and not _is_filler(level):
                levels[name] = level
    for level in bare:
        if not _is_filler(level):
            name = UNNAMED if _variable(level) in levels else _variable(level)
            levels[name] = f"{levels[name]}: {level}" if name in levels else level
    return levels


def _pieces(text: str) -> list[str]:
    """Split a sex or a band off either end: 'White men 18-24'."""
    if not _variable(text):
        gaps = [(text[: g.start()], text[g.end() :]) for g in re.finditer(r"[ _,.]+", text[:80])]
        for start, rest in reversed(gaps):
            if _variable(start) and not start.isdigit():
                return [start, *_pieces(rest)]
        for rest, end in gaps:
            if _variable(end) and not end.isdigit():
                return [*_pieces(rest), end]
    return [text]


def _variable(level: str) -> str:
    if meaning(level, "sex"):
        return "sex"
    if (band := as_band(level)) is None:
        return UNNAMED
    if re.search("[$£€]", level):
        return "income"
    return "age" if band.low <= OLDEST else UNNAMED


def _is_filler(level: str) -> bool:
    """Whether words say only that everybody is counted, or in what unit."""
    return is_everyone(level) or words_of(level) <= _UNITS
