"""Which of a survey's columns are questions, and the choices that several of them share."""

import re
from collections.abc import Sequence

import numpy as np

from mrp_analysis.preparation.amounts import is_continuous
from mrp_analysis.preparation.question import BLANK, besides
from mrp_analysis.preparation.terms import split_terms, term_columns
from mrp_analysis.preparation.variables import column_for
from mrp_analysis.recipe import Question, Recipe
from mrp_data.files.labels import as_number
from mrp_data.files.limits import LIMITS
from mrp_data.files.table import Table
from mrp_data.matching.counts import is_constant_within
from mrp_data.matching.names import is_name_for
from mrp_data.meaning.words import is_place, is_time, yes_answers

# What a fieldwork firm adds to the answers. Such a column is still fitted if it is named.
_BOOKKEEPING = re.compile(
    r"(?i)weight|wgt|(\b|_)(wt|id)\d*(\b|_)|(case|resp|respondent|user|record)_?(id|no|num)"
    r"|^(serial|record|row|index|unnamed.*|\(column \d+\))$"
)
_MOST_RECODED, _BEYOND_CHANCE = 100, 10  # levels, and respondents for each


def question_columns(survey: Table, variables: Sequence[str], recipe: Recipe) -> list[str]:
    """Each column of answers or amounts that is no variable of the population, weight or date."""
    survey.load(survey.columns)
    names = [*variables, *term_columns(*split_terms(recipe.formula or ""))]
    columns = [column_for(name, survey, recipe) for name in names]
    columns += [recipe.weights, recipe.time.column, recipe.past_vote, recipe.question.trials]
    taken = {survey.find(name) for name in columns if name}
    return [
        name
        for name in survey.columns
        if not (name in taken or _BOOKKEEPING.search(name) or is_time(name))
        and _holds_answers(survey, name)
        and not any(_repeats(survey, name, other) for other in taken if other)
    ]


def _repeats(survey: Table, column: str, variable: str) -> bool:
    """Whether it only recodes a variable, as region does state, which leaves nothing to model."""
    if max(map(survey.level_count, (column, variable))) > _MOST_RECODED:
        return False
    answers, levels = (survey.labels(name).codes for name in (column, variable))
    both = (answers >= 0) & (levels >= 0)
    is_beyond_chance = both.sum() >= _BEYOND_CHANCE * len(np.unique(levels[both])) > 0
    return is_beyond_chance and is_constant_within(answers[both], levels[both])


def _holds_answers(survey: Table, column: str) -> bool:
    if is_continuous(survey, column):
        return not (is_place(column) or is_name_for(column, "age"))
    return len(few_answers(survey, column)) >= 2


def few_answers(survey: Table, column: str) -> tuple[str, ...]:
    """A column's answers, or none if it has more than a question can."""
    if survey.level_count(column) > 2 * LIMITS["answers"]:
        return ()
    answers = _answers(survey, column)
    return answers if len(answers) <= LIMITS["answers"] else ()


def _answers(survey: Table, column: str) -> tuple[str, ...]:
    return besides(survey.labels(column).categories, survey.non_answers(column))


def with_defaults(survey: Table, question: Question, shared: Question) -> Question:
    """One of several questions, with whichever choices of a column-less `shared` one it can take.

    Codes that nothing explains each get their own share, which assumes nothing about them.
    """
    column = str(question.column)
    if question != Question(column=column):
        return question
    shared = Question() if shared.column else shared
    if shared.trials or is_continuous(survey, column):
        return question.changed(leave_out=shared.leave_out, keep=shared.keep, trials=shared.trials)
    codes = survey.codes(column)
    held = [*survey.labels(column).categories, *codes.values()]
    if len(_answers(survey, column)) == 1:  # a box to tick
        held.append(BLANK)

    def among(answers: tuple[str, ...]) -> tuple[str, ...]:
        return besides(answers, besides(answers, held))

    question = question.changed(leave_out=among(shared.leave_out))
    kept = besides(_answers(survey, column), shared.leave_out)
    if among(shared.yes) or BLANK in among(shared.no):
        return question.changed(yes=among(shared.yes), no=among(shared.no))
    if shared.order and not besides(kept, shared.order):
        return question.changed(order=shared.order, family=shared.family)
    if len(kept) <= 2 or yes_answers(kept, codes) is not None:
        return question
    is_coded = all(as_number(answer) is not None for answer in kept)
    return question.changed(family=shared.family or ("unordered" if is_coded else None))
