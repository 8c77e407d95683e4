"""Continuous answers: a column's numbers, without its codes for no answer."""

import numpy as np

from mrp_analysis.recipe import Question
from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import is_no_answer, label_key, tidy
from mrp_data.files.limits import LIMITS
from mrp_data.files.table import Table
from mrp_data.meaning.missing_codes import stray_codes


def is_continuous(survey: Table, column: str) -> bool:
    """Whether a column holds many different numbers, and not codes with a label for each."""
    if survey.level_count(column) <= LIMITS["answers"] or not survey.is_numeric(column):
        return False
    words = survey.words(column)
    missing = survey.missing_labels(column)
    answers = survey.level_count(column) - sum(is_no_answer(x, missing) for x in words.values())
    return answers > LIMITS["answers"] and len(words) < survey.level_count(column) / 2


def settle_amounts(survey: Table, question: Question) -> Question:
    """The question with a place for every word, and every number that may be a code."""
    column = str(question.column)
    where = f"{survey.name}: {column!r}"
    if question.yes or question.no or question.order:
        raise InputError(f"{where}: a continuous answer has no yes, no or order.")
    leave_out = tuple(dict.fromkeys([*question.leave_out, *survey.non_answers(column)]))
    question = question.changed(family="continuous", leave_out=leave_out)
    numbers = read_amounts(survey, question)[0]
    numbers = numbers[~np.isnan(numbers)]
    if len(values := np.unique(numbers)) < 2:
        raise InputError(f"{where} needs different numbers, and has {listed(values) or 'none'}.")
    vouched = set(map(label_key, question.keep))
    if codes := [x for x in map(tidy, stray_codes(numbers)) if label_key(x) not in vouched]:
        raise InputError(
            f"{where} has {listed(codes, 12)}, which may be a code for no answer and would move "
            "every mean. Leave out each such number, or keep it as an answer.",
            Remedy("leave_out", value=codes[0]),
            Remedy("keep", value=codes[0]),
        )
    return question


def read_amounts(survey: Table, question: Question) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each row's number or NaN, and the rows that each of `leave_out` takes away."""
    column = str(question.column)
    rows = {label: survey.rows_with(column, label) for label in question.leave_out}
    skipped = np.logical_or.reduce([np.zeros(survey.rows, bool), *rows.values()])
    return survey.numbers(column, skip=skipped), rows
