"""Labels of one table that seem to be another table's, misspelt."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

from mrp_core.model.labels import level_key

_ALIKE = 0.75  # two letters swapped in a word of four
_MOST_TRIED = 20  # speed only: where more are unmatched, the first few show it


def misspelling(spare: Iterable[str], wanted: Iterable[str]) -> tuple[str, str] | None:
    """A `spare` label, and the `wanted` one that it resembles. Codes all resemble each other."""
    names = {level_key(label): label for label in spare if not any(map(str.isdigit, label))}
    for label in islice(wanted, _MOST_TRIED):
        for key in get_close_matches(level_key(label), names, 1, _ALIKE):
            return names[key], label
    return None
