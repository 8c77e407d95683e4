"""Matching a survey's columns and labels to the population's.

Only what is certain matches by itself: another spelling of the same label, another code for the
same state, a number or band inside a band. What is merely similar is a suggestion, never a match.
"""

import difflib
import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import (
    NO_WORDS,
    YES_WORDS,
    Band,
    as_band,
    as_number,
    is_blank,
    is_declined,
    label_key,
)
from mrp_data.files.table import Table
from mrp_data.geography.states import postal_code
from mrp_data.matching.choices import Match

_SAME_VARIABLE = (
    ("sex", "gender", "male", "female"),
    ("age", "agegroup", "ageband", "agecat", "ageyears"),
    ("race", "eth", "ethnicity", "raceethnicity"),
    ("education", "educ", "edu"),
    ("state", "st", "statename", "stateabbr", "statecode", "statefips", "inputstate"),
    ("county", "countyfips"),
    ("income", "faminc"),
    ("party", "pid3"),
)
_OLDEST = 120


@dataclass
class Matching:
    """Where each of a survey column's labels goes."""

    levels: list[str]  # the population's, after merging
    merge: dict[str, str]  # population level -> the coarser level that it joins
    targets: dict[str, str] = field(default_factory=dict)  # survey label -> one of `levels`
    left_out: dict[str, str] = field(default_factory=dict)  # survey label -> why
    unmatched: list[str] = field(default_factory=list)

    def merged(self, level: str) -> str:
        return self.merge.get(level, level)


def find_column(survey: Table, variable: str) -> str | None:
    """The survey's column with a population variable's name, or with another word for it."""
    return survey.find(variable) or other_name(variable, survey.columns)


def other_name(name: str, names: Sequence[str]) -> str | None:
    """The one of `names` that is another word for `name`, such as gender for sex."""
    words = next((words for words in _SAME_VARIABLE if _letters(name) in words), [_letters(name)])
    found = [other for other in names if _letters(other) in words]
    return found[0] if len(found) == 1 else None


def suggest_column(survey: Table, variable: str) -> str | None:
    """A likely column, for the user to confirm: by its name, or by the question that it holds."""
    mentions = re.compile(rf"(?<![a-z]){re.escape(label_key(variable))}(?![a-z])").search
    texts = {c: label_key(f"{c} {survey.codebook(c).question}") for c in survey.columns}
    likely = sorted((c for c in texts if mentions(texts[c])), key=lambda c: len(texts[c]))
    return find_column(survey, variable) or next(iter(likely), None)


def same_labels(labels: Sequence[str], levels: Sequence[str], variable: str) -> dict[str, str]:
    """For each label that is another spelling or code of one of the levels, that level."""
    key = _state_key if are_states(levels, variable) else label_key
    known = {key(level): level for level in levels}
    return {label: known[key(label)] for label in labels if key(label) in known}


def are_states(levels: Sequence[str], variable: str) -> bool:
    known = [postal_code(label_key(level)) is not None for level in levels]
    numbers = [as_number(level) for level in levels]
    if None in numbers:
        return sum(known) > 0.9 * len(levels)
    # Areas numbered 1, 2, 3... are not FIPS codes, which skip 3. Codes from 60 are territories.
    are_fips = all(ok or 60 <= (n or 0) <= 78 for ok, n in zip(known, numbers, strict=True))
    return are_fips and (len(levels) > 20 or bool(re.search("state|fips", label_key(variable))))


def match_levels(
    survey: Table, column: str, variable: str, levels: Sequence[str], choice: Match
) -> Matching:
    """Match a survey column to a population variable: the user's choices, then what is certain."""
    labels = list(survey.labels(column).categories)
    missing = survey.missing_labels(column)
    chosen = {label_key(label): target for label, target in choice.levels.items()}
    unchosen = [label for label in labels if label_key(label) not in chosen.keys() | missing]

    spelled = same_labels(list(choice.merge), levels, variable)
    if absent := [level for level in choice.merge if level not in spelled]:
        raise InputError(f"The population's {variable!r} has no level {listed(absent)} to merge.")
    merge = {level: choice.merge[typed] for typed, level in spelled.items()}
    merge = _finer_bands(levels, unchosen) | merge
    matching = Matching(list(dict.fromkeys(merge.get(level, level) for level in levels)), merge)

    targets = [target for target in chosen.values() if target is not None]
    same = same_labels([*unchosen, *targets], [*matching.levels, *merge], variable)
    same = {label: merge.get(level, level) for label, level in same.items()}
    certain = _indicator(column, unchosen, matching.levels)
    certain |= _into_bands(unchosen, matching.levels, variable) | same
    states = are_states(levels, variable)
    for label in labels:
        key = label_key(label)
        if key in chosen and (target := chosen[key]) is not None:
            if target not in same:
                raise InputError(
                    f"{label!r} is matched to {target!r}, but the population's {variable!r} has "
                    f"only {listed(matching.levels, 8)}."
                )
            matching.targets[label] = same[target]
        elif key in chosen:
            matching.left_out[label] = f"{column} is {label!r}, left out by choice"
        elif level := certain.get(label):
            matching.targets[label] = level
        elif key in missing or is_blank(label) or is_declined(label):
            matching.left_out[label] = f"{column} is {label!r}, which gives no answer"
        elif label in certain:
            matching.left_out[label] = f"{column} is outside the population's range"
        elif states and postal_code(label):
            matching.left_out[label] = f"{column} is {label!r}, which the population does not cover"
        elif choice.leave_unmatched:
            matching.left_out[label] = f"{column} has no match in the population"
        else:
            matching.unmatched.append(label)
    return matching


def relabelled(labels: Any, target: Callable[[str], Any], levels: Sequence[str]) -> pd.Categorical:
    """Each of a Categorical's labels as its target among `levels`, or else a blank."""
    index = pd.Index(levels, dtype=str)
    places = index.get_indexer([target(label) for label in labels.categories])
    return pd.Categorical.from_codes(np.append(places, -1)[labels.codes], index, ordered=True)


def unmatched_error(
    where: str, rows: pd.Categorical, variable: str, levels: Sequence[str]
) -> InputError:
    """Stop at labels with no level: guessing one, or dropping its rows, would bias the result."""
    labels = list(rows.remove_unused_categories().categories)
    return InputError(
        f"{where} has {listed(labels)} in {len(rows):,} of its rows, but the population's "
        f"{variable!r} has only {listed(levels, 8)}. Match each label to a level, or leave its "
        "rows out.",
        Remedy("levels", variable, labels[0], suggest_level(labels[0], levels) or ""),
        Remedy("leave_unmatched", variable),
    )


def suggest_level(label: str, levels: Sequence[str]) -> str | None:
    """The level that a label most resembles, or else the population's level for all others."""
    if as_band(label) or len(levels) > 1000:
        return None

    def resemblance(level: str) -> float:
        short, long = sorted((_words(label), _words(level)), key=lambda words: len("".join(words)))
        initials = "".join(word[0] for word in long)
        if short and (set(short) <= set(long) or initials.startswith("".join(short))):
            return 0.8 + 0.2 * len(short) / len(long)
        return difflib.SequenceMatcher(None, "".join(short), "".join(long)).ratio()

    others = (level for level in levels if re.fullmatch(r"(all )?others?", label_key(level)))
    best = max(levels, key=resemblance)
    return best if resemblance(best) >= 0.75 else next(others, None)


def _letters(name: str) -> str:
    return re.sub(r"[ _./-]", "", label_key(name))


def _words(label: str) -> list[str]:
    return re.findall(r"\w+", label_key(label))


def _state_key(label: str) -> str:
    return postal_code(label) or postal_code(label_key(label)) or label_key(label)


def _indicator(
    column: str, labels: Collection[str], levels: Sequence[str]
) -> dict[str, str | None]:
    """A yes/no column named after one of two levels: `male` for Male and Female."""
    named = [label_key(level) == label_key(column) for level in levels]
    keys = {label: label_key(label) for label in labels if not is_blank(label)}
    yes, no = YES_WORDS | {"0.5"}, NO_WORDS | {"-0.5"}
    if len(levels) != 2 or not any(named) or not set(keys.values()) <= yes | no:
        return {}
    return {label: levels[named.index(key in yes)] for label, key in keys.items()}


def _bands(labels: Sequence[str]) -> list[tuple[Band, str]]:
    bands = sorted((band, label) for label in labels if (band := as_band(label)))
    # After "50-64", "over 65" can only mean 65 and over.
    if len(bands) > 1 and bands[-1][0].high == math.inf:
        start = bands[-1][0].low // 1
        if bands[-2][0].high == start - 1:
            bands[-1] = Band(start, math.inf), bands[-1][1]
    return bands


def _holder(band: Band, bands: Sequence[tuple[Band, str]]) -> str | None:
    """The band that holds another. 29.5 is in 18-29, and 20 is in 20-30 rather than 10-20."""
    for outer, label in reversed(bands):
        if outer.low <= band.low:
            in_last_year = outer.high % 1 == 0 and math.floor(min(band.high, 1e300)) == outer.high
            return label if band.high <= outer.high or in_last_year else None
    return None


def _into_bands(
    labels: Sequence[str], levels: Sequence[str], variable: str
) -> dict[str, str | None]:
    """The population's band for each number or finer band; None for one beyond either end."""
    bands = _bands(levels)
    if all(band.low == band.high for band, _ in bands):
        return {}
    highest = bands[-1][0].high
    if other_name("age", [variable]):
        highest = min(highest, _OLDEST)  # 999 is a code for no answer, not a member of 65+
    found: dict[str, str | None] = {}
    for band, label in _bands(labels):
        if band.high < bands[0][0].low or band.low >= highest + 1:
            found[label] = None
        elif holder := _holder(band, bands):
            found[label] = holder
    # 1, 2 and 3 against "Under 30", "30-59" and "60+" are codes for the bands, and not years.
    numbers = set(map(as_number, labels))
    are_codes = {1, 2} <= numbers and not {len(bands) + 1, len(bands) + 2} <= numbers
    are_codes = are_codes and len(bands) < bands[1 % len(bands)][0].low
    return {} if are_codes or not any(found.values()) else found


def _finer_bands(levels: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """The population's bands that together make up one of the survey's wider bands."""
    merge, bands = {}, _bands(levels)
    for wide, label in _bands(labels):
        if wide.low == wide.high:
            continue
        parts = [(band, level) for band, level in bands if _holder(band, [(wide, label)])]
        others = {band for band, _ in bands} - {band for band, _ in parts}
        if len(parts) > 1 and not any(b.low < wide.high and b.high > wide.low for b in others):
            merge.update({level: label for _, level in parts})
    return merge
