"""Recoding the survey's rows, with a reason for each that is left out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.preparation.question import outcome, reasons_left_out, settle
from mrp_analysis.preparation.variables import Variable
from mrp_analysis.recipe import ChainLinks, Question
from mrp_core.errors import InputError, listed
from mrp_data.files.table import Table
from mrp_data.matching.levels import Matching, match_levels, relabelled, unmatched_error
from mrp_data.matching.population import Population

# The prepared tables' own columns, named so that they meet none of the user's.
COUNT, TRIALS, WEIGHT = "(people)", "(trials)", "(weight)"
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
        self.notes = list(survey.notes)

    def drop(self, rows: np.ndarray, reason: str) -> None:
        if count := int((rows & self.kept).sum()):
            self.left_out[reason] += count
            self.kept &= ~rows

    def drop_labels(self, column: str, reasons: Mapping[str, str]) -> None:
        labels = self.survey.labels(column)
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
            major = chain.major.changed(column=chain.major.column or question.column)
            steps = dict(zip(LINKS, (chain.turnout, major), strict=True)) | steps
            if any(step.trials or step.order for step in steps.values()):
                raise InputError(
                    "Each step of a chain is a yes/no question, with a row a respondent."
                )
            steps = {name: step.changed(family="binary") for name, step in steps.items()}
        asked = np.ones(survey.rows, dtype=bool)
        settled: list[Question] = []
        for name, step in steps.items():
            step = settle(survey, step, asked)
            column, answers = str(step.column), outcome(survey, step).where(asked)
            if step.trials:
                self.columns[TRIALS] = survey.numbers(step.trials)
                self.drop(answers.isna().to_numpy(), f"{column} is blank, or out of nobody")
            elif not settled:
                self.drop_labels(column, reasons_left_out(survey, step))
            elif silent := int((asked & answers.isna()).sum()):
                self.notes.append(
                    f"Rows with no answer to {column!r}, used in earlier steps only: {silent:,}."
                )
            self.columns[name], asked = answers, (answers == 1).to_numpy()
            settled.append(step)
        return settled[-1], chain and chain.changed(turnout=settled[0], major=settled[1])

    def add_variables(
        self, variables: Sequence[Variable], population: Population
    ) -> dict[str, Matching]:
        """Put the survey's variables in the population's terms. Only the model's cost any rows."""
        survey, matchings = self.survey, {}
        for each in variables:
            if each.column is None:
                continue
            if not each.is_label:
                self.columns[each.name] = survey.numbers(each.column)
                self.drop(np.isnan(self.columns[each.name]), f"{each.column} is blank")
            else:
                levels = population.levels(each.source)
                matching = match_levels(survey, each.column, each.source, levels, each.choice)
                labels = survey.labels(each.column)
                self.columns[each.name] = relabelled(labels, matching.targets.get, matching.levels)
                if each.in_model:
                    self.drop_labels(each.column, matching.left_out)
                if each.column != survey.find(each.source):
                    self.notes.append(
                        f"The survey's {each.column!r} is the population's {each.source!r}."
                    )
                if matching.merge:
                    merged = listed(matching.levels, 12)
                    self.notes.append(f"The population's {each.source!r} is merged into {merged}.")
                matchings[each.name] = matching
        for each in variables:
            if each.column and each.in_model and each.name in matchings:
                labels = survey.labels(each.column)[self.kept]
                if len(unmatched := labels[labels.isin(matchings[each.name].unmatched)]):
                    where = f"{survey.name}: {each.column!r}"
                    raise unmatched_error(
                        where, unmatched, each.source, matchings[each.name].levels
                    )
        return matchings

    def add_weights(self, column: str, in_model: bool) -> None:
        weights = self.survey.numbers(column)
        if (weights[self.kept] < 0).any():
            lowest = np.nanmin(weights[self.kept])
            raise InputError(f"{self.survey.name}: {column!r} has a negative weight, {lowest:g}.")
        if in_model:
            self.drop(np.isnan(weights), f"{column} is blank")
            self.drop(weights == 0, f"{column} is zero")
        elif weightless := int((~(weights[self.kept] > 0)).sum()):
            self.notes.append(f"Rows in the model whose weight is blank or zero: {weightless:,}.")
        self.columns[WEIGHT] = np.nan_to_num(weights)

    def kept_rows(self) -> pd.DataFrame:
        if not self.kept.any():
            reasons = "; ".join(f"{why} ({rows:,})" for why, rows in self.left_out.most_common(3))
            raise InputError(f"Every row of {self.survey.name} is left out: {reasons}.")
        return pd.DataFrame(self.columns)[self.kept].reset_index(drop=True)
