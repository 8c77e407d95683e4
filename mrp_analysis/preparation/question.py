"""From a column of answers to an outcome: yes or no, counts, a scale, a choice, or an amount."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from mrp_analysis.preparation.amounts import is_continuous, read_amounts, settle_amounts
from mrp_analysis.recipe import Question
from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import as_band, as_number, label_key
from mrp_data.files.limits import check_limit
from mrp_data.files.table import Table
from mrp_data.meaning.missing_codes import missing_codes
from mrp_data.meaning.words import yes_answers

BLANK = "(blank)"  # names the rows with no value, where a question gives them a role


def stray_codes(survey: Table, column: str, answers: Sequence[str]) -> list[str]:
    """The answers whose codes, such as 99, lie apart from the rest and may mean no answer."""
    codes = survey.codes(column)
    numbers = [as_number(codes.get(answer, answer)) for answer in answers]
    strays = missing_codes([1 if number is None else number for number in numbers])
    return [answer for answer, number in zip(answers, numbers, strict=True) if number in strays]


def settle(survey: Table, question: Question, asked: np.ndarray | None = None) -> Question:
    """The question with a place for every answer that the `asked` rows give.

    A settled question lists all of its answers, so a new one in the next wave is noticed.
    """
    column = survey.column(question.column or "")
    if question.trials == "":
        raise InputError("Say which column holds the totals.", Remedy("trials"))
    if question.trials:
        if question.has_categories or not question.are_shares:
            raise InputError("Counts of yes out of a total can only be a yes/no question.")
        return Question(column=column, family="binary", trials=survey.column(question.trials))
    is_unset = not (question.family or question.yes or question.no or question.order)
    if not question.are_shares or (is_unset and is_continuous(survey, column)):
        return settle_amounts(survey, question.changed(column=column))
    labels, where = survey.labels(column), f"{survey.name}: {column!r}"
    question = _by_label(question, survey.codes(column), labels.categories)
    named = (*question.yes, *question.no, *question.order, *question.leave_out)
    if len(set(map(label_key, named))) < len(named):
        raise InputError(f"{where}: an answer is given two roles among {listed(named, 8)}.")
    is_complete = bool(question.order or (question.yes and question.no))
    if not is_complete and (absent := besides(named, [*labels.categories, BLANK])):
        answers = listed(labels.categories, 8)
        message = f"{where} has no answer {listed(absent)}; it has {answers}."
        raise InputError(message, Remedy("yes" if question.yes else "leave_out"))

    leave_out = (*question.leave_out, *besides(survey.non_answers(column), named))
    given = labels if asked is None else labels[asked].remove_unused_categories()
    if not (kept := besides(given.categories, leave_out)):
        raise InputError(f"{where} has no answers that are not blank or left out.")
    if is_complete and (new := besides(kept, named)):
        raise InputError(
            f"{where} has the answer {listed(new)}. Say how it counts, or leave it out.",
            Remedy("order" if question.order else "yes", value=new[0]),
            Remedy("leave_out", value=new[0]),
        )
    question = question.changed(column=column, leave_out=leave_out)
    unticked = [*([BLANK] if given.isna().any() else []), *besides(given.categories, kept)]
    if len(kept) == 1 and (unticked := list(besides(unticked, named))):
        _check_tick_box(survey, question, kept[0], unticked[0])
    question = _with_roles(survey, question, kept, where)
    strays = besides(stray_codes(survey, column, kept), named)
    if not question.is_ordered:  # a labelled code, such as 97 for Other, explains itself
        is_worded = sum(as_band(answer) is None for answer in kept) > len(kept) / 2
        strays = tuple(x for x in strays if as_band(x) and (is_worded or x in question.no))
    if strays:
        raise InputError(
            f"{where} has {listed(strays)}, which may be a code for no answer. Leave it out, or "
            "name all the answers that count.",
            Remedy("leave_out", value=strays[0]),
            Remedy("order" if question.order else "no"),
        )
    return question


def _check_tick_box(survey: Table, question: Question, ticked: str, other: str) -> None:
    """Exports leave a box that was not ticked blank. Without those rows, everyone says yes."""
    if not question.no and yes_answers([ticked], survey.codes(str(question.column))) != []:
        raise InputError(
            f"{survey.name}: {question.column!r} has only {ticked!r} and {other!r}, as a box to "
            f"tick has. Say whether {other!r} is no, or is left out.",
            Remedy("no", value=other),
            Remedy("leave_out", value=other),
        )


def _by_label(question: Question, codes: Mapping[str, str], labels: Iterable[str]) -> Question:
    """The question with any answer that is named by its code named by its label."""
    spare = besides(codes.values(), labels)
    names = {label_key(code): label for label, code in codes.items() if code in spare}
    roles = {role: getattr(question, role) for role in ("yes", "no", "order", "leave_out")}
    return question.changed(
        **{role: [names.get(label_key(x), x) for x in given] for role, given in roles.items()}
    )


def _with_roles(survey: Table, question: Question, kept: tuple[str, ...], where: str) -> Question:
    """The question with its family, and with the `kept` answers as yes and no or in order."""
    column = str(question.column)
    plain_yes = None if question.order else yes_answers(kept, survey.codes(column))
    if question.no == (BLANK,) and not question.yes and len(kept) > 1:  # the rest are not all yes
        if plain_yes is None:
            message = f"{where} has the answers {listed(kept, 8)}. Say which count as yes."
            raise InputError(message, Remedy("yes"))
        question = question.changed(yes=plain_yes, no=(*besides(kept, plain_yes), BLANK))
    is_binary = bool(question.yes or question.no) or plain_yes is not None
    family = question.family or ("binary" if is_binary else "ordered" if question.order else None)
    is_coded = all(as_number(label) is not None for label in kept)
    if (family == "binary" and not is_binary) or (not family and is_coded and len(kept) > 2):
        raise InputError(
            f"{where} has the answers {listed(kept, 8)}. Say which count as yes, or keep them all "
            "as ordered, unordered or continuous.",
            Remedy("yes"),
            Remedy("family"),
        )
    if family == "binary":
        yes = question.yes or (besides(kept, question.no) if question.no else plain_yes or ())
        return question.changed(
            family=family, yes=yes, no=question.no or besides(kept, yes), order=()
        )
    if question.yes or question.no:
        raise InputError(f"{where}: an {family} question keeps every answer, so none is yes or no.")
    check_limit(where, len(question.order or kept), "answers")
    is_in_order = question.order or survey.labels(column).ordered or all(map(as_band, kept))
    if question.is_ordered and not is_in_order:
        raise InputError(f"{where}: give the order of {listed(kept, 8)}.", Remedy("order"))
    return question.changed(family=family or "unordered", order=question.order or kept)


def outcome(survey: Table, question: Question) -> pd.Series:
    """Each row's answer to a settled question, or a blank where it has none that is kept."""
    assert question.column is not None
    if question.trials:
        return pd.Series(_yes_counts(survey, question.column, question.trials))
    if not question.are_shares:
        return pd.Series(read_amounts(survey, question)[0])
    labels = survey.labels(question.column)
    keys = [label_key(label) for label in labels.categories]
    if not question.has_categories:
        value = {label_key(a): 1.0 for a in question.yes} | {label_key(a): 0.0 for a in question.no}
        return pd.Series(np.array([value.get(key, np.nan) for key in (*keys, BLANK)])[labels.codes])
    places = pd.Index(map(label_key, question.order)).get_indexer(keys)
    codes = np.append(places, -1)[labels.codes]
    return pd.Series(pd.Categorical.from_codes(codes, question.order, question.is_ordered))


def rows_left_out(survey: Table, question: Question) -> dict[str, np.ndarray]:
    """The rows with each answer that a settled question leaves out."""
    if not question.are_shares:
        return read_amounts(survey, question)[1]
    labels = survey.labels(str(question.column))
    kept = besides(labels.categories, question.leave_out)
    return {label: labels == label for label in besides(labels.categories, kept)}


def describe(question: Question) -> str:
    if question.trials:
        return f"{question.column!r} is the number who said yes, out of {question.trials!r}."
    if not question.are_shares:
        return f"{question.column!r} is continuous: the estimates are means, in its own units."
    if not question.has_categories:
        yes, no = listed(question.yes, 8) or "no answer", listed(question.no, 8) or "no answer"
        return f"In {question.column!r}, yes is {yes} and no is {no}."
    kind = "ordered" if question.is_ordered else "unordered"
    return f"{question.column!r} has the {kind} answers {listed(question.order, 20)}."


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


def besides(labels: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    excluded = set(map(label_key, others))
    return tuple(label for label in labels if label_key(label) not in excluded)
