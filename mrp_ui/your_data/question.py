"""Step 2: which column is the question, and how each of its answers counts."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mrp_analysis.preparation.question import (
    besides,
    describe,
    non_answers,
    settle,
    stray_codes,
)
from mrp_analysis.recipe import ChainLinks, Question
from mrp_core.errors import InputError, listed
from mrp_data.files.labels import as_band, label_key
from mrp_ui import text
from mrp_ui.figures.sample import answer_bars
from mrp_ui.report.summary import AMONG
from mrp_ui.show import show_figure
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.widgets import ask, choose_column

KINDS = {
    "binary": "Yes or no",
    "ordered": "An ordered scale",
    "ordered_probit": "A scale on which groups only shift (ordered probit)",
    "unordered": "Unordered choices",
    "chain": "Turnout, then major party, then candidate",
    "counts": "Counts of yes out of a total",
}
_MOST_BARS = 25
Save = Callable[[Question], None]


def show(draft: Draft) -> None:
    survey, question = draft.survey(), draft.recipe.question
    left, right = st.columns(2, gap="large")
    with left:
        if not choose_column(
            draft, "Question", survey, question.column, partial(_set_column, draft)
        ):
            return
        shown = _as_counted(draft, question)
        kind: str = "chain" if draft.recipe.chain else shown.family or "binary"
        kind = "counts" if question.trials is not None else kind
        change = partial(_set_kind, draft, shown)
        ask(
            st.selectbox,
            "Kind of answer",
            kind,
            change,
            draft.key("kind"),
            options=KINDS,
            format_func=KINDS.get,
        )

        def save(changed: Question) -> None:
            draft.choose(question=changed)

        if kind == "counts":
            choose_column(
                draft,
                "Out of",
                survey,
                question.trials,
                lambda c: save(question.changed(trials=c or "")),
            )
            return
        if kind == "chain":
            _chain(draft, shown)
        elif kind == "binary":
            _yes_or_no(draft, shown, save, "Counts as yes", "Left out")
        else:
            _all_answers(draft, shown, save)
    with right:
        _show_answers(draft, shown)
    if kind != "chain":
        with left:
            _show_outcome(draft, question, save)


def _set_column(draft: Draft, column: str | None) -> None:
    """A renamed column keeps its answers' roles, and another question starts afresh."""
    old = draft.recipe.question
    if column is None:
        return
    if old.column and draft.survey().find(old.column) is None:
        draft.choose(question=old.changed(column=column))
        return
    chain = draft.recipe.chain
    question = Question(column=column, family=old.family or "binary", trials=old.trials)
    draft.choose(question=question, chain=chain and chain.changed(major=Question()))


def _set_kind(draft: Draft, shown: Question, kind: str) -> None:
    question, chain = Question(column=shown.column, leave_out=shown.leave_out), None
    if kind == "counts":
        question = Question(column=shown.column, trials="")
    elif kind == "binary":
        no = _the_rest(draft, shown, shown.yes, shown.leave_out)
        question = question.changed(family=kind, yes=shown.yes, no=no)
    elif kind == "chain":
        counts = draft.survey().labels(_column(draft, shown)).value_counts()
        rival = counts[counts.index.isin(shown.no)].nlargest(1).index
        question = Question(column=shown.column, family="binary", yes=shown.yes, no=tuple(rival))
        chain = ChainLinks(turnout=Question(), major=Question(yes=(*question.yes, *question.no)))
    else:
        order = draft.recipe.question.order if shown.is_ordered else ()
        question = question.changed(family=kind, order=order)
    draft.choose(question=question, chain=chain)


def _column(draft: Draft, question: Question) -> str:
    return draft.survey().column(str(question.column))


def _answers(draft: Draft, question: Question) -> list[str]:
    return list(draft.survey().labels(_column(draft, question)).categories)


def _the_rest(
    draft: Draft, question: Question, yes: Sequence[str], leave_out: Sequence[str]
) -> tuple[str, ...]:
    """The answers that count as no. A code such as 99 waits for the visitor's word."""
    answers = _answers(draft, question)
    strays = filter(as_band, stray_codes(draft.survey(), _column(draft, question), answers))
    return besides(answers, (*yes, *leave_out, *besides(strays, question.no))) if yes else ()


def _as_counted(draft: Draft, question: Question) -> Question:
    """The question with the roles that a fit would give its answers, as far as they are plain."""
    with suppress(InputError):  # `_show_outcome` reports it
        return settle(draft.survey(), question)
    named = (*question.yes, *question.no, *question.order, *question.leave_out)
    blanks = besides(non_answers(draft.survey(), _column(draft, question)), named)
    family = question.family or ("ordered" if question.order else None)
    return question.changed(family=family, leave_out=(*question.leave_out, *blanks))


def _pick(
    draft: Draft,
    label: str,
    question: Question,
    chosen: Iterable[str],
    change: Callable[[list[str]], None],
    hint: str | None = None,
) -> None:
    """Pick among a column's answers, starting from the recipe's, however it spells them."""
    answers = _answers(draft, question)
    spelled = {label_key(answer): answer for answer in answers}
    value = [spelled[key] for key in map(label_key, chosen) if key in spelled]
    options: dict[str, Any] = {"placeholder": "Choose answers", "select_all": False, "help": hint}
    ask(st.multiselect, label, value, change, draft.key(label), options=answers, **options)


def _yes_or_no(draft: Draft, question: Question, save: Save, label: str, left_out: str) -> None:
    def change(yes: Sequence[str], leave_out: Sequence[str]) -> None:
        no = _the_rest(draft, question, yes, leave_out)
        save(question.changed(family="binary", yes=yes, no=no, leave_out=leave_out))

    yes, out = question.yes, question.leave_out
    hint = "Every other answer counts as no."
    _pick(draft, label, question, yes, lambda new: change(new, besides(out, new)), hint)
    _pick(draft, left_out, question, out, lambda new: change(besides(yes, new), new))


def _all_answers(draft: Draft, question: Question, save: Save) -> None:
    is_ordered, out = question.is_ordered, question.leave_out

    def leave_out(answers: list[str]) -> None:
        order = besides(_answers(draft, question), answers)
        if is_ordered:
            order = besides(question.order, answers)
        save(question.changed(order=order, leave_out=answers))

    def put_in_order(answers: list[str]) -> None:
        save(question.changed(order=answers, leave_out=besides(out, answers)))

    _pick(draft, "Left out", question, out, leave_out)
    if is_ordered:
        label = "Order, lowest first"
        # A box that the visitor has cleared stays empty, for them to fill.
        is_cleared = (
            st.session_state.get(draft.key(label)) == [] and not draft.recipe.question.order
        )
        hint = "To change the order, clear the box and pick the answers from lowest to highest."
        _pick(draft, label, question, () if is_cleared else question.order, put_in_order, hint)


def _show_outcome(draft: Draft, question: Question, save: Save) -> None:
    """How the answers count, or what is still to be decided."""
    try:
        st.caption(text.markdown(describe(settle(draft.survey(), question))))
    except InputError as error:
        (st.error if question.yes or question.order else st.info)(text.markdown(error))
        shown = _as_counted(draft, question)
        new = besides(_answers(draft, question), (*shown.yes, *shown.no, *shown.leave_out))
        if new and question.yes and question.no:
            counted = shown.changed(no=(*shown.no, *new))
            words = text.markdown(f"Count {listed(new)} as no")
            st.button(words, draft.key("no", question.column), on_click=save, args=(counted,))


def _chain(draft: Draft, question: Question) -> None:
    """The question's column holds the vote; another says who voted."""
    survey, chain = draft.survey(), draft.recipe.chain
    assert chain is not None

    def set_parties(yes: Sequence[str], no: Sequence[str]) -> None:
        major = chain.major
        if survey.find(major.column or "") in (None, _column(draft, question)):
            major = Question(yes=(*yes, *no), leave_out=besides(major.leave_out, (*yes, *no)))
        vote = question.changed(yes=yes, no=no, leave_out=())
        draft.choose(question=vote, chain=chain.changed(major=major))

    def set_turnout(turnout: Question) -> None:
        draft.choose(chain=chain.changed(turnout=turnout))

    yes, no = question.yes, question.no
    _pick(draft, "The candidate", question, yes, lambda new: set_parties(new, besides(no, new)))
    hint = "Among voters, any other answer is not a major party."
    _pick(
        draft,
        "The other major party",
        question,
        no,
        lambda new: set_parties(besides(yes, new), new),
        hint,
    )
    turnout = chain.turnout.changed(family="binary")
    if choose_column(
        draft, "Turnout", survey, turnout.column, lambda c: set_turnout(Question(column=c))
    ):
        _yes_or_no(
            draft, _as_counted(draft, turnout), set_turnout, "Counts as voting", "Turnout unknown"
        )
        _show_outcome(draft, turnout, set_turnout)
    ask(
        st.radio,
        "The candidate's share of",
        chain.among,
        lambda among: draft.choose(chain=chain.changed(among=among)),
        draft.key("among"),
        options=AMONG,
        format_func=AMONG.get,
        horizontal=True,
    )


def _show_answers(draft: Draft, question: Question) -> None:
    labels = draft.survey().labels(_column(draft, question))
    groups = {
        "Left out": question.leave_out,
        "Kept": question.order,
        "Yes": question.yes,
        "No": question.no,
    }
    roles = {label_key(answer): role for role, answers in groups.items() for answer in answers}
    counts = pd.DataFrame({"answer": labels.categories, "rows": labels.value_counts().to_numpy()})
    counts["role"] = [roles.get(label_key(answer), "Other") for answer in labels.categories]
    if blank := labels.isna().sum():
        counts.loc[len(counts)] = ["(blank)", blank, "Left out"]
    commonest = counts.nlargest(_MOST_BARS, "rows").sort_index()
    how = "How many rows give each answer, coloured by how it counts."
    show_figure(answer_bars(commonest), "Answers", how, counts)
