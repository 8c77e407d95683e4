"""The model proposed for an election: the recipe's terms, and each party's own earlier share."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from mrp_analysis.ballots import NO_VOTE, name_parties
from mrp_analysis.preparation.prepare import Prepared
from mrp_core.model.formula import parse_formula, quote
from mrp_data.files.table import find_name
from mrp_data.matching.margins import COUNT

# Added to a share before its log is taken, so that a party that did not stand is merely small.
# It changes answers.
_LEAST_SHARE = 0.02


def election_model(prepared: Prepared) -> tuple[str, pd.DataFrame | None]:
    """The formula of the vote, and the table of areas to fit it with.

    People vote as their neighbours do, whatever they did themselves last time. So each party's log
    odds follow the log of its own earlier share in the area, with one coefficient for all parties.
    """
    recipe, area, areas = prepared.recipe, prepared.area, prepared.areas
    formula = parse_formula(str(recipe.formula))
    is_wanted = recipe.election and recipe.election.own_share and not formula.calls_of("own")
    if is_wanted and recipe.question.family == "unordered" and area in formula.groups:
        for shares in _earlier_shares(prepared):
            if shares.shape[1] > 1:
                logs = np.log(shares + _LEAST_SHARE).add_prefix("log earlier ")
                pairs = (f"{quote(a)} = {quote(b)}" for a, b in zip(shares, logs, strict=True))
                areas = logs.reset_index() if areas is None else areas.join(logs, on=area)
                return f"{formula.text} + own({', '.join(pairs)})", areas
    return formula.text, areas


def _earlier_shares(prepared: Prepared) -> Iterator[pd.DataFrame]:
    """Tables with a row an area and a column a party, from the likeliest source to the least."""
    area, answers = str(prepared.area), prepared.survey[prepared.recipe.question.column]
    parties, groups = list(answers.cat.categories), [n for n in prepared.groups if n != area]
    past_vote = find_name(prepared.recipe.past_vote or "", groups)
    for name in sorted(groups, key=lambda name: name != past_vote):
        votes = prepared.population.groupby([area, name], observed=True)[COUNT].sum()
        votes = votes.unstack(fill_value=0)
        meant = name_parties(list(votes), parties)
        votes = votes[[level for level in votes if meant.get(level) != NO_VOTE]]
        earlier = _same_parties(parties, list(votes))
        if name == past_vote:
            # A party with a new name or candidate is one that keeps most of an old one's voters.
            flows = pd.crosstab(prepared.survey[name], answers, normalize="index")
            for level in votes.sum().sort_values(ascending=False).index.intersection(flows.index):
                if level not in earlier.values() and flows.loc[level].max() > 0.5:
                    earlier.setdefault(flows.loc[level].idxmax(), level)
        shares = votes.div(votes.sum(axis=1), axis=0).fillna(0)
        yield pd.DataFrame({party: shares[level] for party, level in earlier.items()})
    if prepared.areas is not None and prepared.areas[area].is_unique:
        numbers = prepared.areas.set_index(area).select_dtypes("number")
        numbers = numbers.loc[:, numbers.min().ge(0) & numbers.max().le(100)]
        # Of "Con15" and "Con17", the later.
        columns = {
            re.sub(r"[\d_]+", " ", name).strip(): name for name in sorted(numbers, key=_year_in)
        }
        earlier = _same_parties(parties, list(columns))
        shares = pd.DataFrame({party: numbers[columns[name]] for party, name in earlier.items()})
        yield shares / (100 if (shares > 1).any(axis=None) else 1)


def _same_parties(answers: list[str], names: list[str]) -> dict[str, str]:
    return {answer: name for answer, name in name_parties(answers, names).items() if name in names}


def _year_in(name: str) -> tuple[int, str]:
    """Con97 is of 1997, and Con01 of 2001."""
    year = int(found[0]) if (found := re.search(r"\d+", name)) else 0
    return (1960 + (year - 60) % 100 if 0 < year < 100 else year), name
