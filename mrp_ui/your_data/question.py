"""Step 2: which column is the question, and how each of its answers counts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from mrp_analysis.preparation.question import non_answers
from mrp_analysis.recipe import ChainLinks, Question, Recipe
from mrp_core.errors import InputError, listed
from mrp_data.files.labels import YES_WORDS, is_declined, label_key
from mrp_data.files.limits import check_limit
from mrp_ui import text
from mrp_ui.figures.sample import answer_bars
from mrp_ui.report.summary import AMONG
from mrp_ui.show import show_figure
from mrp_ui.your_data.draft import Draft, choose_column

KINDS = {
    "binary": "Yes or no",
    "ordered": "An ordered scale",
    "unordered": "Unordered choices",
    "chain": "Turnout, then major party, then candidate",
    "counts": "Counts of yes out of a total",
}


def show(draft: Draft) -> None:
    survey, question = draft.survey(), draft.recipe.question
    left, right = st.columns(2, gap="large")
    with left:
        column = choose_column(draft, "Question", survey, question.column)
        if column is None:
            return
        if column != survey.find(question.column or ""):
            if question.column is not None:  # known totals belong to one question
                draft.inputs = replace(draft.inputs, totals=None)
                draft.choose(total=None, files=draft.recipe.files.changed(totals=None))
            question = Question(column=column)
        question = question.changed(column=column)
        kind = st.selectbox(
            "Kind of answer",
            KINDS,
            list(KINDS).index(_kind(draft.recipe)),
            KINDS.__getitem__,
            key=draft.key("kind"),
        )
        draft.choose(question=question)
        if kind == "counts":
            trials = choose_column(draft, "Out of", survey, question.trials)
            draft.choose(question=Question(column=column, trials=trials), chain=None)
            return
        question, chain = question.changed(trials=None), None
        if kind == "chain":
            question, chain = _chain(draft, question)
        elif kind == "binary":
            question = _yes_or_no(draft, question, "Counts as yes")
        else:
            question = _all_answers(draft, question, kind)
        draft.choose(question=question, chain=chain)
    with right:
        _show_answers(draft, question)


def _kind(recipe: Recipe) -> str:
    question = recipe.question
    return "chain" if recipe.chain else "counts" if question.trials else question.family or "binary"


def _answers(draft: Draft, question: Question) -> list[str]:
    return list(draft.survey().labels(str(question.column)).categories)


def _pick(
    draft: Draft,
    label: str,
    question: Question,
    options: Sequence[str],
    chosen: Iterable[str],
    hint: str | None = None,
) -> list[str]:
    """Pick among a column's answers, starting from the recipe's, however it spells them."""
    spelled = {label_key(option): option for option in options}
    default = [spelled[key] for key in map(label_key, chosen) if key in spelled]
    key = draft.key(label, question.column, hash(tuple(options)))
    return st.multiselect(
        label,
        options,
        default,
        key=key,
        placeholder="None",
        select_all=False,
        help=hint,
    )


def _left_out(draft: Draft, question: Question, label: str) -> list[str]:
    """Missing codes and don't-knows start as left out, unless they already have a role."""
    answers = _answers(draft, question)
    named = set(map(label_key, (*question.yes, *question.no, *question.order)))
    blanks = non_answers(draft.survey(), str(question.column))
    usual = [a for a in answers if a in blanks or is_declined(a)]
    start = [*question.leave_out, *(a for a in usual if label_key(a) not in named)]
    known = named | set(map(label_key, start))
    if (question.no or question.order) and (
        new := [a for a in answers if label_key(a) not in known]
    ):
        st.warning(text.markdown(f"New in this file: {listed(new)}. Check how it counts below."))
    return _pick(draft, label, question, answers, dict.fromkeys(start))


def _yes_or_no(
    draft: Draft, question: Question, label: str, left_out: str = "Left out"
) -> Question:
    answers = _answers(draft, question)
    is_plain = "2" not in answers or "0" in answers  # 1 beside 2 may mean anything
    start = question.yes or [a for a in answers if label_key(a) in YES_WORDS and is_plain]
    yes = _pick(draft, label, question, answers, start, hint="Every other answer counts as no.")
    leave_out = [a for a in _left_out(draft, question, left_out) if a not in yes]
    no = [answer for answer in answers if answer not in {*yes, *leave_out}] if yes else []
    return question.changed(family="binary", yes=yes, no=no, order=(), leave_out=leave_out)


def _all_answers(draft: Draft, question: Question, family: str) -> Question:
    leave_out = _left_out(draft, question, "Left out")
    kept = [answer for answer in _answers(draft, question) if answer not in leave_out]
    check_limit(repr(question.column), len(kept), "answers")
    if family == "ordered":
        start = dict.fromkeys([*question.order, *kept])
        hint = "To change the order, clear the box and pick the answers from lowest to highest."
        order = _pick(draft, "Order, lowest first", question, kept, start, hint=hint)
        if rest := [answer for answer in kept if answer not in order]:
            raise InputError(f"Put {listed(rest)} in the order too, or leave it out.")
        kept = order
    return question.changed(family=family, yes=(), no=(), order=kept, leave_out=leave_out)


def _chain(draft: Draft, question: Question) -> tuple[Question, ChainLinks | None]:
    """The question's column holds the vote; another says who voted."""
    chain = draft.recipe.chain or ChainLinks(turnout=Question(), major=Question())
    answers = _answers(draft, question)
    yes = _pick(draft, "The candidate", question, answers, question.yes)
    others = [answer for answer in answers if answer not in yes]
    hint = "Among voters, any other answer is not a major party."
    counts = draft.survey().labels(str(question.column)).value_counts()
    commonest = counts[[answer for answer in question.no if answer in others]].nlargest(1).index
    start = question.no if draft.recipe.chain else commonest
    no = _pick(draft, "The other major party", question, others, start, hint=hint)
    question = question.changed(family="binary", yes=yes, no=no, order=(), leave_out=())
    major = chain.major
    if draft.survey().find(major.column or "") in (None, question.column) or not draft.recipe.chain:
        major = Question(
            column=question.column,
            yes=(*yes, *no),
            leave_out=tuple(a for a in major.leave_out if a in others and a not in no),
        )
    turnout = Question()
    if column := choose_column(draft, "Turnout", draft.survey(), chain.turnout.column):
        is_same = column == draft.survey().find(chain.turnout.column or "")
        turnout = (chain.turnout if is_same else turnout).changed(column=column)
        turnout = _yes_or_no(draft, turnout, "Counts as voting", "Turnout unknown")
    among = st.radio(
        "The candidate's share of",
        AMONG,
        list(AMONG).index(chain.among),
        AMONG.__getitem__,
        key=draft.key("among"),
        horizontal=True,
    )
    return question, chain.changed(turnout=turnout, major=major, among=among)


def _show_answers(draft: Draft, question: Question) -> None:
    labels = draft.survey().labels(str(question.column))
    roles = dict.fromkeys(question.leave_out, "Left out") | dict.fromkeys(question.order, "Kept")
    roles |= dict.fromkeys(question.yes, "Yes") | dict.fromkeys(question.no, "No")
    counts = pd.DataFrame({"answer": labels.categories, "rows": labels.value_counts().to_numpy()})
    counts["role"] = [roles.get(answer, "Other") for answer in labels.categories]
    if blank := labels.isna().sum():
        counts.loc[len(counts)] = ["(blank)", blank, "Left out"]
    commonest = counts.nlargest(25, "rows").sort_index()
    how = "How many rows give each answer, coloured by how it counts."
    show_figure(answer_bars(commonest), "Answers", how, counts)
