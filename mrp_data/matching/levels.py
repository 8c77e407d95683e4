"""Matching a survey's columns and labels to the population's.

Only what is certain matches by itself: another spelling of the same label, another code for the
same state, a number or band inside a band. What is merely similar is a suggestion, never a match.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import as_band, as_number, is_no_answer, label_key
from mrp_data.files.limits import LIMITS
from mrp_data.files.table import Table, find_name
from mrp_data.geography.states import postal_code
from mrp_data.matching.bands import ages_from_births, finer_bands, into_bands
from mrp_data.matching.choices import Match
from mrp_data.matching.names import are_states, is_name_for, same_labels
from mrp_data.matching.suggestions import suggest_level
from mrp_data.matching.wordings import by_meaning, ces_wordings
from mrp_data.meaning.missing_codes import is_missing_code, stray_codes
from mrp_data.meaning.words import yes_answers

_FEW_ROWS = 5  # fewer may be real 99-year-olds, and would move no estimate


@dataclass
class Matching:
    """Where each of a survey column's labels goes."""

    labels: pd.Categorical  # each row's, as it is matched: an age in place of a year of birth
    levels: list[str]  # the population's, after merging
    merge: dict[str, str]  # population level -> the coarser level that it joins
    notes: list[str]
    targets: dict[str, str] = field(default_factory=dict)  # survey label -> one of `levels`
    left_out: dict[str, str] = field(default_factory=dict)  # survey label -> why
    unmatched: list[str] = field(default_factory=list)

    def merged(self, level: str) -> str:
        return self.merge.get(level, level)

    def matched(self) -> pd.Categorical:
        """Each row's level, or a blank."""
        return relabelled(self.labels, self.targets.get, self.levels)


def match_levels(
    survey: Table,
    column: str,
    variable: str,
    levels: Sequence[str],
    choice: Match,
    *,
    rows: pd.Categorical | None = None,
    are_census_terms: bool = False,
) -> Matching:
    """Match a survey column to a population variable: the user's choices, then what is certain.

    `rows` stands in for the column's own labels. `are_census_terms` says that the levels are
    defined as in the US census, so that other wordings of race and education are certain too.
    """
    rows, notes = survey.labels(column) if rows is None else rows, []
    codes, missing = survey.codes(column), survey.missing_labels(column)
    chosen = _chosen(list(rows.categories), codes, choice)
    if not any(chosen.values()) and (
        ages := ages_from_births(survey, column, variable, levels, choice.year)
    ):
        rows, notes = ages[0], [ages[1]]
        chosen = _chosen(list(rows.categories), {}, choice)
    labels = list(rows.categories)
    unchosen = [x for x in labels if x not in chosen and label_key(x) not in missing]

    meant: dict[str, list[str]] = {}
    if are_census_terms or is_name_for(variable, "sex"):
        wordings = ces_wordings(survey, column)
        found = by_meaning(
            [*(wordings.get(x, x) for x in unchosen), *filter(None, chosen.values())], levels
        )
        meant = {x: found[wordings.get(x, x)] for x in unchosen if wordings.get(x, x) in found}
    merge = finer_bands(levels, unchosen) | _parts(levels, unchosen, meant)
    merge |= _chosen_merges(variable, levels, choice)
    merged = list(dict.fromkeys(merge.get(level, level) for level in levels))
    matching = Matching(rows, merged, merge, notes)

    known = [*merged, *merge]
    targets = same_labels([target for target in chosen.values() if target], known, variable)
    # Labels matched by hand still show how states are numbered. One left out may be a slip.
    left_out = [label for label, target in chosen.items() if target is None and as_band(label)]
    slip = left_out[0] if len(left_out) == 1 else None
    evidence = [x for x in labels if x != slip and label_key(x) not in missing]
    spelled = same_labels(evidence, known, variable)
    spelled = {x: spelled[x] for x in unchosen if x in spelled}
    spelled = spelled or _by_code(unchosen, codes, known, variable)
    worded = {x: among[0] for x, among in meant.items() if len(among) == 1 and x not in spelled}
    if worded:
        pairs = (f"{label} as {level}" for label, level in worded.items())
        notes.append(f"{column!r} is read by its meaning: {listed(pairs, 12)}.")
    banded = into_bands(unchosen, merged, variable)
    certain = _indicator(column, unchosen, merged) | _without_codes(banded, rows)
    certain |= {label: matching.merged(level) for label, level in (worded | spelled).items()}
    states = are_states(levels, variable)
    for label in labels:
        if target := chosen.get(label):
            if target not in targets:
                raise InputError(
                    f"{label!r} is matched to {target!r}, but the population's {variable!r} has "
                    f"only {listed(merged, 8)}."
                )
            matching.targets[label] = matching.merged(targets[target])
        elif label in chosen:
            matching.left_out[label] = f"{column} is {label!r}, left out by choice"
        elif level := certain.get(label):
            matching.targets[label] = level
        elif is_no_answer(label, missing):
            matching.left_out[label] = f"{column} is {label!r}, which gives no answer"
        elif label in certain:
            matching.left_out[label] = f"{column} is outside the population's range"
        elif states and postal_code(label) and (spelled or not as_band(label)):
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
    advice = "Match each label to a level, or leave its rows out."
    if are_states(levels, variable) and all(label.isdigit() for label in labels):
        advice = f"These numbers are not all FIPS codes of states, so none is read as one. {advice}"
    elif all(
        label.isdecimal() and len(label) > 1 and is_missing_code(int(label)) for label in labels
    ):
        advice = f"That may be a code for no answer. {advice}"
    return InputError(
        f"{where} has {listed(labels)} in {len(rows):,} of its rows, but the population's "
        f"{variable!r} has only {listed(levels, 8)}. {advice}",
        Remedy("levels", variable, labels[0], suggest_level(labels[0], levels) or ""),
        Remedy("leave_unmatched", variable),
    )


def _without_codes(banded: dict[str, str | None], rows: pd.Categorical) -> dict[str, str | None]:
    """An open band such as 65+ would take in a 99 that stands for no answer."""
    numbers = {x: number for x in banded if banded[x] and (number := as_number(x)) is not None}
    if len(numbers) <= LIMITS["answers"]:
        return banded
    counts = rows.value_counts()[list(numbers)]
    codes = stray_codes(np.array(list(numbers.values())), counts.to_numpy())
    doubted = [label for label, number in numbers.items() if number in codes]
    return {x: band for x, band in banded.items() if x not in doubted or counts[x] < _FEW_ROWS}


def _chosen(labels: list[str], codes: Mapping[str, str], choice: Match) -> dict[str, str | None]:
    """The user's choice for each label that has one, under the label or else under its code."""
    typed = {label_key(label): target for label, target in choice.levels.items()}
    keys = {label: label_key(label) for label in labels}
    spare = typed.keys() - keys.values()
    keys |= {x: label_key(code) for x, code in codes.items() if label_key(code) in spare}
    return {label: typed[key] for label, key in keys.items() if key in typed}


def _chosen_merges(variable: str, levels: Sequence[str], choice: Match) -> dict[str, str]:
    spelled = same_labels(list(choice.merge), levels, variable)
    if absent := [level for level in choice.merge if level not in spelled]:
        raise InputError(f"The population's {variable!r} has no level {listed(absent)} to merge.")
    return {level: choice.merge[typed] for typed, level in spelled.items()}


def _by_code(
    labels: Sequence[str], codes: Mapping[str, str], levels: Sequence[str], variable: str
) -> dict[str, str]:
    """Match labelled codes by the code. Codes counted off from 1 may be anybody's own."""
    coded = {codes[label]: label for label in labels if label in codes}
    if all(len(code) < 3 and code.isdigit() for code in coded):
        return {}
    return {coded[code]: to for code, to in same_labels(list(coded), levels, variable).items()}


def _parts(
    levels: Sequence[str], labels: Sequence[str], meant: Mapping[str, list[str]]
) -> dict[str, str]:
    """The levels that together make up one of the survey's labels, as 'White: Irish' is White."""
    wholes = {label_key(label): label for label in labels}
    own = set(map(label_key, levels))
    parents = {x: label_key(x.partition(": ")[0]) for x in levels if label_key(x) not in wholes}
    merge = {
        level: wholes[key] for level, key in parents.items() if key in wholes and key not in own
    }
    uses = Counter(level for among in meant.values() for level in among)
    for label, among in meant.items():
        if len(among) > 1 and all(uses[level] == 1 for level in among):
            merge |= dict.fromkeys(among, label)
    return merge


def _indicator(
    column: str, labels: Collection[str], levels: Sequence[str]
) -> dict[str, str | None]:
    """A yes/no column named after one of two levels: `male` for Male and Female."""
    if len(levels) != 2 or (named := find_name(column, levels)) is None:
        return {}
    centred = {"0.5": "1", "-0.5": "0"}
    answers = {x: centred.get(x, x) for x in labels if not is_no_answer(x)}
    if (yes := yes_answers(list(answers.values()))) is None:
        return {}
    (other,) = set(levels) - {named}
    return {label: named if answer in yes else other for label, answer in answers.items()}
