"""Reading an earlier election's results by area, and which party an answer means."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.files.labels import label_key
from mrp_data.files.table import Table
from mrp_data.matching.counts import PEOPLE_WORDS, SHARE_WORDS, words_of
from mrp_data.matching.joins import find_key
from mrp_data.matching.names import same_labels
from mrp_data.matching.population import Population

OTHER, NO_VOTE = "Other", "Did not vote"
_MEANINGS = {
    NO_VOTE: r"(i )?(did ?n[o']?t|could ?n[o']?t) vote.*|dnv|non-? ?voters?|no vote|abstain.*"
    r"|(i )?(was )?(too young|not eligible|ineligible|not registered).*",
    OTHER: r"(an|some )?others?( (part|candidate).*| ?/.*)?|some(one|body) else.*|third.party.*",
}
_ALL_VOTES = r"(total|valid|all)? ?(valid )?votes( cast| total)?|total|valid"
_NOT_A_PARTY = {"year", "fips", "id", "code", "electorate", "registered", "turnout"}
_NOT_A_PARTY |= {"majority", "margin", "seats", "invalid", "spoiled", "spoilt", "blank", "void"}
_NOT_A_PARTY |= {"rejected", "undervotes", "overvotes", "eligible", "vep", "vap", "electoral"}


def name_parties(answers: Sequence[str], parties: Sequence[str]) -> dict[str, str]:
    """The level that each answer plainly means: 'Donald Trump (Republican)' is 'trump'."""
    levels = same_labels(answers, parties, "party")
    words = {party: words_of(party) - {"votes", "vote"} for party in parties}
    for answer in (answer for answer in answers if answer not in levels):
        meant = [
            level for level, text in _MEANINGS.items() if re.fullmatch(text, label_key(answer))
        ]
        if not meant and not (own := words_of(answer)) & {"not", "non", "neither", "or", "other"}:
            meant = [party for party, its in words.items() if its and (its <= own or own <= its)]
        if len(meant) == 1:
            levels[answer] = meant[0]
    # "Democrats" and "Liberal Democrats" are both like a column "Democrats".
    named = list(levels.values())
    return {
        answer: level
        for answer, level in levels.items()
        if level in _MEANINGS or named.count(level) == 1 or label_key(answer) == label_key(level)
    }


def read_results(results: Table, population: Population, answers: Sequence[str]) -> pd.DataFrame:
    """A row an area and a column a party, from a table in that form or with a row a candidate."""
    key, column, labels, same = find_key(results, population)
    if key != population.area:
        raise InputError(f"{results.name} has votes by {key!r}, not by {population.area!r}.")
    areas = pd.Series(labels).astype(str).map(same)
    numeric = [name for name in results.columns if name != column and results.is_numeric(name)]
    naming = [n for n in results.columns if words_of(n) & {"candidate", "party", "category"}]
    naming = [name for name in naming if name not in numeric]
    if naming and areas.dropna().duplicated().any():
        count = results.find("candidatevotes") or results.find("votes") or results.find("n")
        parties = max(
            map(results.labels, sorted(naming)),
            key=lambda each: len(name_parties(answers, list(each.categories))),
        )
        counts = pd.Series(results.numbers(count or results.column("votes"), are_counts=True))
        names, blanks = pd.Series(parties).astype(object).fillna(OTHER), counts.isna().sum()
        votes = counts.groupby([areas, names]).sum().unstack(fill_value=0)
    else:
        blanks = sum(np.isnan(results.numbers(name)).sum() for name in filter(_is_party, numeric))
        votes = _party_columns(results, numeric, population).groupby(areas).sum()
    if votes.shape[1] < 2 or (votes < 0).any(axis=None):
        raise InputError(f"{results.name} needs the votes of two parties or more, none below zero.")
    if blanks:
        population.notes.append(f"{results.name}: blanks that count as no votes: {blanks:,}.")
    votes = with_other(votes, lambda party: re.fullmatch(_MEANINGS[OTHER], label_key(party)))
    return votes[[party for party in votes if _is_party(party) and votes[party].any()]]


def with_other(votes: pd.DataFrame, is_other: Callable[[str], object]) -> pd.DataFrame:
    """With some parties' columns added up into one."""
    return votes.T.groupby(lambda party: OTHER if is_other(party) else party).sum().T


def _party_columns(results: Table, numeric: list[str], population: Population) -> pd.DataFrame:
    """Each party's votes, from columns of votes or of shares. The rest of a total is `OTHER`."""
    spelled = {name: " ".join(re.findall(r"[^\W_]+", label_key(name))) for name in numeric}
    totals = [name for name in numeric if re.fullmatch(_ALL_VOTES, spelled[name])]
    numbers = pd.DataFrame({name: results.numbers(name) for name in numeric}).fillna(0)
    total = numbers[totals].max(axis=1)
    votes = numbers[[name for name in numeric if name not in totals and _is_party(name)]]
    if (votes.max() > 100).any():  # any shares beside the votes say nothing more
        votes = votes[[name for name in votes if not words_of(name) & SHARE_WORDS]]
        votes = votes.apply(lambda each: results.numbers(each.name, are_counts=True)).fillna(0)
    elif totals:
        whole = 1 if votes.max().max() <= 1 else 100
        votes = votes.mul(total / whole, axis=0) if total.median() > 101 else votes
    elif votes.sum(axis=1).median() < 101 < np.median(population.counts):
        raise InputError(f"{results.name} has shares: add a column 'votes' with each total.")
    if totals:
        if ((rest := total - votes.sum(axis=1)) < -0.02 * total).any():
            raise InputError(
                f"{results.name}: {listed(votes, 12)} add up to more than {totals[0]!r}. Keep "
                "only the area, each party's votes and the total."
            )
        votes[OTHER] = votes.get(OTHER, 0) + rest.clip(lower=0)
    return votes


def _is_party(name: str) -> bool:
    return not (words_of(name) <= PEOPLE_WORDS or words_of(name) & _NOT_A_PARTY)
