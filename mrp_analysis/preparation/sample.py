"""Recoding the survey's rows, with a reason for each that is left out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.preparation.question import outcome, rows_left_out, settle
from mrp_analysis.preparation.variables import Variable
from mrp_analysis.recipe import ChainLinks, Question
from mrp_core.errors import InputError, listed
from mrp_data.files.labels import as_number
from mrp_data.files.table import Table
from mrp_data.matching.bands import ages_from_births
from mrp_data.matching.levels import Matching, unmatched_error
from mrp_data.matching.names import is_name_for
from mrp_data.matching.population import Population
from mrp_data.meaning.missing_codes import check_weights

# The prepared tables' own columns, named so that they meet none of the user's.
TRIALS, WEIGHT = "(trials)", "(weight)"
LINKS = ("(voted)", "(major party)")


def respondents(survey: pd.DataFrame) -> np.ndarray:
    """How many respondents each row of a prepared survey stands for."""
    return survey[TRIALS].to_numpy() if TRIALS in survey else np.ones(len(survey))


class Sample:
    """The survey as it is being recoded: its columns, and which rows have gone and why."""

    def __init__(self, survey: Table) -> None:
        self.survey = survey
        self.columns: dict[str, Any] = {}
        self.kept = np.ones(survey.rows, dtype=bool)
        self.left_out: Counter[str] = Counter()
        self.notes: list[str] = []
        self._drops: list[tuple[np.ndarray, str]] = []

    def drop(self, rows: np.ndarray, reason: str) -> None:
        if count := int((rows & self.kept).sum()):
            self.left_out[reason] += count
            self.kept &= ~rows
            self._drops.append((rows, reason))

    def follow(self, other: Sample) -> None:
        """Leave out the rows that another has, for its reasons, and take its notes."""
        for rows, reason in other._drops:
            self.drop(rows, reason)
        self.notes += other.notes

    def drop_labels(self, column: str, labels: pd.Categorical, reasons: Mapping[str, str]) -> None:
        self.drop(labels.isna(), f"{column} is blank")
        for reason in dict.fromkeys(reasons.values()):
            self.drop(labels.isin([label for label in reasons if reasons[label] == reason]), reason)

    def add_answers(
        self, question: Question, chain: ChainLinks | None
    ) -> tuple[Question, ChainLinks | None]:
        """Code the question, after the chain's two links if there is one."""
        survey = self.survey
        steps = {str(question.column): question}
        if chain:
            major = chain.major and chain.major.changed(
                column=chain.major.column or question.column
            )
            links = zip(LINKS, filter(None, (chain.turnout, major)), strict=False)
            steps = {name: link.changed(family="binary") for name, link in links} | steps
            if any(step.trials for step in steps.values()):
                raise InputError("A chain needs a row for each respondent.")
        asked = np.ones(survey.rows, dtype=bool)
        settled: list[Question] = []
        for name, step in steps.items():
            step = (
                _settle_turnout(survey, step) if name == LINKS[0] else settle(survey, step, asked)
            )
            column, answers = str(step.column), outcome(survey, step).where(asked)
            if step.trials:
                self.columns[TRIALS] = survey.numbers(step.trials)
                self.drop(answers.isna().to_numpy(), f"{column} is blank, or out of nobody")
            elif not settled:
                left_out = rows_left_out(survey, step)
                others = ~np.logical_or.reduce([~asked, *left_out.values()])
                self.drop(answers.isna().to_numpy() & others, f"{column} is blank")
                for label, rows in left_out.items():
                    self.drop(rows, f"{column} is {label!r}")
            elif silent := int((asked & answers.isna()).sum()):
                self.notes.append(
                    f"Rows with no answer to {column!r}, used in earlier steps only: {silent:,}."
                )
            self.columns[name], asked = answers, (answers == 1).to_numpy()
            settled.append(step)
        links_settled = dict(zip(("turnout", "major"), settled[:-1], strict=False))
        return settled[-1], chain and chain.changed(**links_settled)

    def add_variables(
        self, variables: Sequence[Variable], population: Population
    ) -> dict[str, Matching]:
        """Put the survey's variables in the population's terms. Only the model's cost any rows."""
        matchings = {}
        for each in variables:
            if each.column and each.is_label:
                matchings[each.name] = self._add_labels(each, each.column, population)
            elif each.column:
                self._add_numbers(each, each.column, population)
        return matchings

    def check_matched(
        self, variables: Sequence[Variable], matchings: Mapping[str, Matching], people: Population
    ) -> None:
        """Stop at a label that has no level, in a row that is kept."""
        for each in variables:
            if each.in_model and (matching := matchings.get(each.name)) and matching.unmatched:
                labels = matching.labels[self.kept]
                if len(unmatched := labels[labels.isin(matching.unmatched)]):
                    where = f"{self.survey.name}: {each.column!r}"
                    error = unmatched_error(where, unmatched, each.source, matching.levels)
                    # The population may have had such a level, and left it out.
                    why = [note for note in people.notes if repr(unmatched[0]) in note]
                    raise InputError(" ".join([str(error), *why]), *error.remedies)

    def _add_labels(self, variable: Variable, column: str, population: Population) -> Matching:
        source = variable.source
        matching = population.match(self.survey, column, source, variable.choice)
        self.columns[variable.name] = matching.matched()
        if variable.in_model:
            self.drop_labels(column, matching.labels, matching.left_out)
        if column != self.survey.find(source):
            self.notes.append(f"The survey's {column!r} is the population's {source!r}.")
        self.notes += matching.notes
        if matching.merge:
            merged = listed(matching.levels, 12)
            self.notes.append(f"The population's {source!r} is merged into {merged}.")
        return matching

    def _add_numbers(self, variable: Variable, column: str, population: Population) -> None:
        source, choice, numbers = variable.source, variable.choice, self.survey.numbers(column)
        self.drop(np.isnan(numbers), f"{column} is blank")
        for label in (label for label, level in choice.levels.items() if level is None):
            self.drop(numbers == as_number(label), f"{column} is {label!r}, left out by choice")
        if is_name_for(source, "age") and (
            ages := ages_from_births(
                self.survey, column, source, population.levels(source), choice.year
            )
        ):
            numbers = pd.to_numeric(np.asarray(ages[0]), errors="coerce")
            self.drop(np.isnan(numbers), f"{column} is not a year")
            self.notes.append(ages[1])
        self.columns[variable.name] = numbers

    def add_weights(self, column: str, in_model: bool) -> None:
        weights = self.survey.numbers(column)
        if (weights[self.kept] < 0).any():
            lowest = np.nanmin(weights[self.kept])
            raise InputError(f"{self.survey.name}: {column!r} has a negative weight, {lowest:g}.")
        check_weights(weights[self.kept & (weights > 0)], f"{self.survey.name}: {column!r}")
        if in_model:
            self.drop(np.isnan(weights), f"{column} is blank")
            self.drop(weights == 0, f"{column} is zero")
        elif weightless := int((~(weights[self.kept] > 0)).sum()):
            self.notes.append(f"Rows in the model whose weight is blank or zero: {weightless:,}.")
        self.columns[WEIGHT] = np.nan_to_num(weights)

    def check_any_kept(self) -> None:
        if not self.kept.any():
            reasons = "; ".join(f"{why} ({rows:,})" for why, rows in self.left_out.most_common(3))
            raise InputError(f"Every row of {self.survey.name} is left out: {reasons}.")


def _settle_turnout(survey: Table, turnout: Question) -> Question:
    """Its remedies must not change the answers of the question that follows it."""
    try:
        return settle(survey, turnout)
    except InputError as error:
        own = {"yes": "voted", "no": "not_voted"}
        remedies = (r._replace(choice=own[r.choice]) for r in error.remedies if r.choice in own)
        raise InputError(str(error), *remedies) from None
