"""What the rows and columns of published election results mean, for every table of votes."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import product

import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.files.labels import is_total, label_key
from mrp_data.files.table import Table
from mrp_data.matching.counts import PEOPLE_WORDS, words_of
from mrp_data.matching.names import same_labels
from mrp_data.matching.wordings import kind_of
from mrp_data.meaning.words import is_dated

OTHER, NO_VOTE = "Other", "Did not vote"
_MEANINGS = {
    NO_VOTE: r"(i )?((did|could|would|will) ?n[o']?t|won'?t) vote.*|dnv|non-? ?voters?|abstain.*"
    r"|no vote|not voting|none( of the above)?"
    r"|(i )?(was )?(too young|not eligible|ineligible|not registered).*",
    OTHER: r"(an|some )?others?( (part|candidate).*| ?/.*)?|some(one|body) else.*|third.party.*",
}
VOTE_COLUMNS = ("candidatevotes", "votes")
_ALL_VOTES = {"total", "totals", "totalvotes", "sum", "all", "valid", "votes", "ballots", "cast"}
_CONTEST = {"year", "office", "election", "contest", "race", "round", "stage", "chamber"}
_ABOUT = {"name", "id", "type", "date"}  # as in election_date
_NOT_A_PARTY = {"year", "fips", "id", "code", "electorate", "registered", "turnout"}
_NOT_A_PARTY |= {"majority", "margin", "seats", "invalid", "spoiled", "spoilt", "blank", "void"}
_NOT_A_PARTY |= {"rejected", "undervotes", "overvotes", "eligible", "vep", "vap", "electoral"}
_WORKED_OUT = {"diff", "difference", "lead", "swing", "change", "number"}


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


def with_other(votes: pd.DataFrame, is_pooled: Callable[[str], bool]) -> pd.DataFrame:
    """With some parties' columns added up into one."""
    return votes.T.groupby(lambda party: OTHER if is_pooled(party) else party).sum().T


def is_party(name: str) -> bool:
    words = words_of(name)
    return not (words <= PEOPLE_WORDS | _WORKED_OUT or words & _NOT_A_PARTY or is_all_votes(name))


def is_all_votes(name: str) -> bool:
    """Whether a column or row is everyone's votes: 'Total', 'totalvotes', 'Ballots cast 2022'."""
    words = {word for word in words_of(name) if not word.isdecimal()}
    return bool(words) and words <= _ALL_VOTES


def is_other(party: str) -> bool:
    return bool(re.fullmatch(_MEANINGS[OTHER], label_key(party)))


def check_one_contest(table: Table, places: pd.DataFrame, used: Collection[str | None]) -> None:
    """Stop where a place's rows are of several elections, or of some votes and their total."""
    rows = places.assign(**{"(all)": 0})
    for column in (column for column in table.label_columns() if column not in used):
        words, labels = words_of(column), table.labels(column)
        has_total = not table.is_numeric(column) and any(map(is_total, labels.categories))
        is_contest = words & _CONTEST and words <= _CONTEST | _ABOUT
        if has_total or is_dated(column) or (is_contest and not kind_of(list(labels.categories))):
            values = pd.Series(labels.map(is_total) if has_total else labels)
            if values.groupby([rows[name] for name in rows]).nunique().max() > 1:
                raise InputError(
                    f"{table.name} has {listed(labels.categories)} in {column!r}, and their votes "
                    "would be added up. Keep the rows of one."
                )


def check_renamed(where: str, stands: pd.DataFrame, named: Collection[str]) -> None:
    """Stop at a party with a `named` one's words that stands only in its place: it may be it."""
    for other, party in product(stands.columns.difference(list(named)), named):
        is_alike = party in stands and not is_other(party) and words_of(party) < words_of(other)
        if is_alike and stands[other].any() and not (stands[other] & stands[party]).any():
            raise InputError(
                f"{where} has {other!r} only where it has no {party!r}. Rename it {party!r} if "
                f"they are one party, or else {OTHER!r}."
            )
