"""Reading an earlier election's results by area."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mrp_analysis.ballots import (
    OTHER,
    VOTE_COLUMNS,
    check_one_contest,
    check_renamed,
    is_all_votes,
    is_other,
    is_party,
    name_parties,
    with_other,
)
from mrp_core.errors import InputError, listed
from mrp_data.files.table import Table
from mrp_data.matching.counts import SHARE_WORDS, words_of
from mrp_data.matching.joins import find_key
from mrp_data.matching.population import Population


def read_results(results: Table, population: Population, answers: Sequence[str]) -> pd.DataFrame:
    """A row an area and a column a party, from a table in that form or with a row a candidate."""
    key, column, labels, same = find_key(results, population)
    if key != population.area:
        raise InputError(f"{results.name} has votes by {key!r}, not by {population.area!r}.")
    areas = pd.Series(labels).astype(str).map(same)
    numeric = [name for name in results.columns if name != column and results.is_numeric(name)]
    naming = [n for n in results.columns if words_of(n) & {"candidate", "party", "category"}]
    naming = [name for name in naming if name not in numeric]
    check_one_contest(results, areas.to_frame("area"), [column, *naming])
    if naming and areas.dropna().duplicated().any():
        count = next(filter(None, map(results.find, (*VOTE_COLUMNS, "n"))), None)
        parties = max(
            map(results.labels, sorted(naming)),
            key=lambda each: len(name_parties(answers, list(each.categories))),
        )
        counts = pd.Series(results.numbers(count or results.column("votes"), are_counts=True))
        names, blanks = pd.Series(parties).astype(object).fillna(OTHER), counts.isna().sum()
        votes = counts.groupby([areas, names]).sum().unstack(fill_value=0)
    else:
        blanks = sum(np.isnan(results.numbers(name)).sum() for name in filter(is_party, numeric))
        votes = _party_columns(results, numeric, population).groupby(areas).sum()
    if votes.shape[1] < 2 or (votes < 0).any(axis=None):
        raise InputError(f"{results.name} needs the votes of two parties or more, none below zero.")
    if blanks:
        population.notes.append(f"{results.name}: blanks that count as no votes: {blanks:,}.")
    votes = with_other(votes, is_other)
    votes = votes[[party for party in votes if is_party(party) and votes[party].any()]]
    check_renamed(results.name, votes > 0, set(name_parties(answers, list(votes)).values()))
    return votes


def _party_columns(results: Table, numeric: list[str], population: Population) -> pd.DataFrame:
    """Each party's votes, from columns of votes or of shares. The rest of a total is `OTHER`."""
    totals = list(filter(is_all_votes, numeric))
    numbers = pd.DataFrame({name: results.numbers(name) for name in numeric}).fillna(0)
    total = numbers[totals].max(axis=1)
    votes = numbers[[name for name in numeric if is_party(name)]]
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
