"""Past vote as a variable of the population, from an earlier election's results by area."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.ballots import NO_VOTE, OTHER, name_parties, with_other
from mrp_analysis.past_results import read_results
from mrp_core.errors import InputError, listed
from mrp_core.model.columns import read_amounts, read_column
from mrp_data.builtin import load_dataset
from mrp_data.files.labels import label_key
from mrp_data.files.table import Table
from mrp_data.matching.choices import Match
from mrp_data.matching.counts import choice_for
from mrp_data.matching.margins import COUNT, Margin
from mrp_data.matching.names import same_labels
from mrp_data.matching.population import Population
from mrp_data.matching.raking import split_cells

READY_RESULTS = "president-2024"
LEAD = "past_lead"
# A census and an election are of different years, so a few areas may have more votes than people.
_MOST_TURNOUT = 1.1
_LEAST_TURNOUT = 0.03


def ready_results() -> Table:
    areas = load_dataset(READY_RESULTS).areas
    return Table.from_frame(areas[["state", "harris", "trump", "votes"]], READY_RESULTS)


def add_past_vote(
    population: Population, survey: Table, column: str, results: Table, matches: Mapping[str, Match]
) -> None:
    """Give a population a margin named as the survey's column, and say how their labels match.

    Parties that no answer names are pooled, and whoever is left over did not vote.
    """
    column = survey.column(column)
    choice, blanks = choice_for(column, matches), set(map(label_key, survey.non_answers(column)))
    answers = [x for x in survey.labels(column).categories if label_key(x) not in blanks]
    if column in population.variables:
        raise InputError(f"The population has {column!r} already, so it needs no {results.name}.")
    if not population.has_sizes:
        raise InputError("Past vote needs numbers of people, to work out how many did not vote.")
    votes = read_results(results, population, answers)
    if not choice_for(population.area, matches).merge:  # merged areas would have two values
        _add_lead(population, votes, results.name)
    typed = same_labels(answers, list(choice.levels), column)
    levels = name_parties([label for label in answers if label not in typed], list(votes))
    if choice.leave_unmatched or len(levels) + len(typed) == len(answers):
        # Until every answer is matched, every party stays on offer.
        named = {*levels.values(), *filter(None, choice.levels.values())}
        is_named = same_labels(list(votes), list(named), column)
        if pooled := [party for party in votes if party not in (*is_named, OTHER)]:
            population.notes.append(f"{results.name}: counted as {OTHER!r}: {listed(pooled, 12)}.")
        votes = with_other(votes, lambda party: party not in is_named)
    people = pd.Series(population.counts).groupby(population.labels(population.area)).sum()
    votes[NO_VOTE] = _nonvoters(votes, people, results.name)
    votes = votes.loc[people.index, votes.any()]
    margin = _as_margin(votes, population.labels(population.area).dtype, population.area, column)
    population.margins.append(Margin(results.name, margin, is_in_people=True, is_cut=False))
    population.raked[column] = list(margin[column].cat.categories)
    shares = (votes.sum() / votes.sum().sum()).items()
    population.notes += results.notes
    population.notes.append(
        f"By {results.name}, the population's {column!r} is "
        f"{', '.join(f'{share:.1%} {level}' for level, share in shares)}."
    )
    population.meanings[column] = {label: to for label, to in levels.items() if to in votes}


def with_past_vote(
    population: pd.DataFrame,
    survey: pd.DataFrame,
    votes: pd.DataFrame,
    column: str,
    count: str = "n",
    seed: int = 1,
) -> tuple[pd.DataFrame, list[str]]:
    """Split a population's cells by past vote. Gives the cells, and their columns of counts.

    `votes` is indexed by area, with a column of votes for each answer in the survey's `column`.
    One answer may have none: those are the non-voters. How past vote goes with the cells' other
    columns comes from the survey, and each column of counts is one plausible split.

    >>> import pandas as pd
    >>> people = pd.DataFrame({"seat": ["A", "B"], "n": [100, 100]})
    >>> poll = pd.DataFrame({"past": ["Red", "Blue", "Did not vote"] * 50})
    >>> votes = pd.DataFrame({"seat": ["A", "B"], "Red": [50, 20], "Blue": [10, 40]})
    >>> cells, counts = mrp.with_past_vote(people, poll, votes.set_index("seat"), "past")
    >>> cells.groupby("past", observed=True)[counts[0]].sum().round().to_dict()
    {'Blue': 50.0, 'Did not vote': 80.0, 'Red': 70.0}
    """
    if (area := votes.index.name) not in population or column in population:
        raise InputError(f"Index the votes by a column of the population, which lacks {column!r}.")
    if votes.index.has_duplicates:
        raise InputError(
            f"The votes repeat {listed(votes.index[votes.index.duplicated()].unique())}."
        )
    survey = survey.dropna(subset=column)
    answers = read_column(survey, column, "survey").levels.values
    votes = pd.DataFrame(
        {party: read_amounts(votes, party, "votes") for party in votes}, votes.index
    )
    keys = [name for name in population if name != count]
    population = population.assign(**{count: read_amounts(population, count, "population")})
    cells = population.groupby(keys, observed=True, dropna=False, as_index=False)[count].sum()
    cells = cells[cells[count] > 0].reset_index(drop=True)
    nonvoters = _nonvoters(votes, cells.groupby(area, observed=True)[count].sum(), "`votes`")
    if len(spare := [answer for answer in answers if answer not in votes]) > 1:
        raise InputError(f"Only non-voters may lack a column of votes, unlike {listed(spare)}.")
    votes = votes.reindex(nonvoters.index)
    if spare:
        votes[spare[0]] = nonvoters
    elif nonvoters.sum() > 0.01 * votes.sum().sum():
        raise InputError(f"Many people did not vote, but {column!r} has no answer for them.")
    margin = _as_margin(votes, cells[area].dtype, area, column)
    describing = [
        name for name in keys if cells.groupby(area, observed=True)[name].nunique().max() > 1
    ]
    survey = survey[survey.columns.intersection([*describing, column])]
    people = cells.pop(count).to_numpy()
    cells, splits = split_cells(cells, people, [margin], survey, np.ones(len(survey)), seed)
    counts = [f"{count} {number}" for number in range(splits.shape[1])]
    return pd.concat([cells, pd.DataFrame(splits, cells.index, counts)], axis=1), counts


def _add_lead(population: Population, votes: pd.DataFrame, name: str) -> None:
    """The largest party's lead as a predictor: areas differ by more than their voters' own past."""
    first, second = votes.drop(columns=OTHER, errors="ignore").sum().nlargest(2).index[[0, -1]]
    votes = votes.reindex(population.levels(population.area))
    lead = 100 * (votes[first] - votes[second]) / votes.sum(axis=1)
    if LEAD not in population.variables:
        table = Table.from_frame(pd.DataFrame({LEAD: lead.to_numpy()}), name)
        population.joined[LEAD] = table, population.area, np.arange(len(votes))
        population.notes.append(f"{LEAD!r} is the lead of {first} over {second}, in points.")


def _as_margin(votes: pd.DataFrame, areas: Any, area: str, column: str) -> pd.DataFrame:
    margin = votes.stack().rename_axis([area, column]).reset_index(name=COUNT)
    return margin.astype({area: areas, column: "category"})


def _nonvoters(votes: pd.DataFrame, people: pd.Series, name: str) -> pd.Series:
    voters = votes.sum(axis=1).reindex(people.index)
    if len(lacking := people.index[~(voters > 0)]):
        raise InputError(f"{name} has no votes for {listed(lacking)}.")
    if len(over := people.index[voters > _MOST_TURNOUT * people]):
        raise InputError(
            f"{name} has {voters[over[0]]:,.0f} votes in {over[0]!r}, but the population has "
            f"{people[over[0]]:,.0f} people. Give one election, and a count of all adults."
        )
    if voters.sum() < _LEAST_TURNOUT * people.sum():
        raise InputError(
            f"{name} has {voters.sum():,.0f} votes, and the population {people.sum():,.0f} people. "
            "Give numbers of votes, and not shares or thousands."
        )
    return (people - voters).clip(lower=0)
