"""Preparing one question with every file in use: also neighbours, totals and an election's."""

import re
from dataclasses import replace
from typing import cast

import pandas as pd

from mrp_analysis.ballots import NO_VOTE, name_parties
from mrp_analysis.preparation.inputs import Inputs
from mrp_analysis.preparation.neighbours import read_neighbours
from mrp_analysis.preparation.prepare import Prepared, prepare
from mrp_analysis.preparation.standing import read_standing
from mrp_analysis.preparation.totals import known_totals
from mrp_analysis.recipe import Election, Question, Recipe
from mrp_core.errors import InputError, Remedy, listed
from mrp_core.model.formula import parse_formula
from mrp_data.files.table import Table, find_name
from mrp_data.matching.population import Population

_UNDECIDED = re.compile(r"(?i)undecided|(not|n.t) (yet )?decided")


def prepare_files(inputs: Inputs, population: Population, recipe: Recipe, shared: dict) -> Prepared:
    # The default model depends on which files there are.
    recipe = recipe.changed(files=inputs.names().changed(survey=recipe.files.survey))
    prepared = prepare(cast(Table, inputs.survey), population, recipe, shared)
    neighbours, notes = None, list(prepared.notes)
    if spatial := parse_formula(str(prepared.recipe.formula)).spatial:
        if (area := spatial[0]) not in shared:
            shared[area] = read_neighbours(inputs, prepared, area)
        neighbours, on_neighbours = shared[area]
        notes += on_neighbours
    if inputs.neighbours and neighbours is None:
        notes.append(f"{inputs.neighbours.name} is unused: the model has no spatial term.")
    notes += _check_past_vote(inputs, population, prepared)
    election = recipe.election or (Election() if inputs.standing else None)
    if election:
        if not (prepared.area and prepared.recipe.question.are_shares):
            raise InputError("Seats need a choice among parties, and a model that has the areas.")
        _check_parties(prepared.recipe.question)
        election = election.changed(**dict(zip(election.ERRORS, election.error, strict=True)))
    return replace(
        prepared,
        recipe=prepared.recipe.changed(files=inputs.names(), questions=(), election=election),
        neighbours=neighbours,
        totals=known_totals(inputs.totals, prepared, notes),
        standing=inputs.standing and read_standing(inputs.standing, prepared, notes),
        seat_weights=election and _seat_weights(election.seat_weights, population),
        notes=notes,
    )


def _check_parties(question: Question) -> None:
    answers = [*question.order, *question.no]
    meanings = name_parties(answers, [])
    for answer in answers:
        if meanings.get(answer) == NO_VOTE or _UNDECIDED.search(answer):
            raise InputError(
                f"{question.column!r} has the answer {answer!r}, which could win seats. Leave it "
                "out, or model turnout.",
                Remedy("leave_out", value=answer),
            )


def _check_past_vote(inputs: Inputs, population: Population, prepared: Prepared) -> list[str]:
    name, results = prepared.recipe.past_vote, inputs.past_results
    if name is None:
        if results:
            raise InputError(f"Say which column {results.name} goes with.", Remedy("past_vote"))
        return []
    if find_name(name, [match.column or "" for match in prepared.recipe.matches.values()]):
        return []
    if not find_name(name, population.variables):
        raise InputError(
            f"Give the results by area that {name!r} is about.", Remedy("past_results")
        )
    return [f"The model has no term for {name!r}, so past vote is not used."]


def _seat_weights(name: str | None, population: Population) -> pd.Series | None:
    if name is None:
        return None
    column, area = find_name(name, population.variables), population.area
    if not (column and population.is_numeric(column) and population.follows(column, area)):
        numeric = filter(population.is_numeric, population.area_predictors())
        raise InputError(
            f"The seats' weights, {name!r}, must be a number for each area; the population and "
            f"its tables of areas have {listed(numeric, 8) or 'none'}."
        )
    seats = pd.Series(population.values(column, as_numbers=True))
    return seats.groupby(population.labels(area), observed=True).first()
