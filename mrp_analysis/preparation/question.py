"""From a column of answers to an outcome: yes or no, counts, a scale, or a choice."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mrp_analysis.recipe import Question
from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import NO_WORDS, YES_WORDS, as_band, as_number, is_blank, label_key
from mrp_data.files.limits import check_limit
from mrp_data.files.table import Table


def non_answers(survey: Table, column: str) -> list[str]:
    """The labels that stand for no answer: the file's missing codes, and words such as NA."""
    missing = survey.missing_labels(column)
    labels = survey.labels(column).categories
    return [label for label in labels if is_blank(label) or label_key(label) in missing]


def settle(survey: Table, question: Question, asked: np.ndarray | None = None) -> Question:
    """The question with a place for every answer that the `asked` rows give.

    A settled question lists all of its answers, so a new one in the next wave is noticed.
    """
    column = survey.column(question.column or "")
    if question.trials:
        if question.family not in (None, "binary"):
            raise InputError("Counts of yes out of a total can only be a yes/no question.")
        return Question(column=column, family="binary", trials=survey.column(question.trials))
    labels, where = survey.labels(column), f"{survey.name}: {column!r}"
    named = (*question.yes, *question.no, *question.order, *question.leave_out)
    if len(set(map(label_key, named))) < len(named):
        raise InputError(f"{where}: an answer is given two roles among {listed(named, 8)}.")
    complete = bool(question.order or (question.yes and question.no))
    if not complete and (absent := _besides(named, labels.categories)):
        answers = listed(labels.categories, 8)
        raise InputError(f"{where} has no answer {listed(absent)}; it has {answers}.")

    leave_out = (*question.leave_out, *_besides(non_answers(survey, column), named))
    given = labels if asked is None else labels[asked].remove_unused_categories()
    kept = _besides(given.categories, leave_out)
    if not kept:
        raise InputError(f"{where} has no answers that are not blank or left out.")
    if complete and (new := _besides(kept, named)):
        raise InputError(f"{where} has the answer {listed(new)}. Count it, or leave it out.")

    words = set(map(label_key, kept))
    is_binary = bool(question.yes or question.no) or (
        not question.order and words <= YES_WORDS | NO_WORDS
    )
    family = question.family or ("binary" if is_binary else "ordered" if question.order else None)
    is_coded = all(as_number(label) is not None for label in kept)
    if (family == "binary" and not is_binary) or (not family and is_coded and len(kept) > 2):
        raise InputError(
            f"{where} has the answers {listed(kept, 8)}. Say which count as yes, or keep "
            "them all as ordered or unordered.",
            Remedy("yes"),
            Remedy("family"),
        )
    if family == "binary":
        yes = question.yes or (
            _besides(kept, question.no) if question.no else _besides(kept, NO_WORDS)
        )
        no = question.no or _besides(kept, yes)
        return Question(column=column, family=family, yes=yes, no=no, leave_out=leave_out)

    if question.yes or question.no:
        raise InputError(f"{where}: an {family} question keeps every answer, so none is yes or no.")
    order = question.order or kept
    check_limit(where, len(order), "answers")
    if family == "ordered" and not (question.order or labels.ordered or all(map(as_band, kept))):
        raise InputError(f"{where}: give the order of {listed(kept, 8)}.", Remedy("order"))
    return Question(column=column, family=family or "unordered", order=order, leave_out=leave_out)


def outcome(survey: Table, question: Question) -> pd.Series:
    """Each row's answer to a settled question, or a blank where it has none that is kept."""
    assert question.column is not None
    if question.trials:
        return pd.Series(_yes_counts(survey, question.column, question.trials))
    labels = survey.labels(question.column)
    keys = [label_key(label) for label in labels.categories]
    if question.family == "binary":
        value = {label_key(a): 1.0 for a in question.yes} | {label_key(a): 0.0 for a in question.no}
        return pd.Series(
            np.array([*(value.get(key, np.nan) for key in keys), np.nan])[labels.codes]
        )
    places = pd.Index(map(label_key, question.order)).get_indexer(keys)
    codes = np.append(places, -1)[labels.codes]
    return pd.Series(pd.Categorical.from_codes(codes, question.order, question.family == "ordered"))


def reasons_left_out(survey: Table, question: Question) -> dict[str, str]:
    """For each of the column's labels that a settled question leaves out, a reason to report."""
    labels = survey.labels(str(question.column)).categories
    kept = _besides(labels, question.leave_out)
    return {label: f"{question.column} is {label!r}" for label in _besides(labels, kept)}


def describe(question: Question) -> str:
    if question.trials:
        return f"{question.column!r} is the number who said yes, out of {question.trials!r}."
    if question.family == "binary":
        yes, no = listed(question.yes, 8) or "no answer", listed(question.no, 8) or "no answer"
        return f"In {question.column!r}, yes is {yes} and no is {no}."
    return f"{question.column!r} has the {question.family} answers {listed(question.order, 20)}."


def _yes_counts(survey: Table, column: str, trials_column: str) -> np.ndarray:
    yes, trials = survey.numbers(column), survey.numbers(trials_column)
    wrong = (yes < 0) | (yes > trials) | (yes % 1 > 0) | (trials % 1 > 0)
    if wrong.any():
        row = wrong.argmax()
        raise InputError(
            f"{survey.name}: a row has {yes[row]:g} in {column!r} out of {trials[row]:g} in "
            f"{trials_column!r}. Both must be whole numbers, the first from 0 to the second."
        )
    return np.where(trials > 0, yes, np.nan)


def _besides(labels: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    excluded = set(map(label_key, others))
    return tuple(label for label in labels if label_key(label) not in excluded)
