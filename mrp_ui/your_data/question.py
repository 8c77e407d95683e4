"""Step 2: which column is the question, and what kind of answer it has."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from mrp_analysis.preparation.amounts import is_continuous
from mrp_analysis.preparation.question import besides
from mrp_analysis.recipe import ChainLinks, Election, Question
from mrp_ui.report.summary import AMONG
from mrp_ui.your_data.answers import KINDS, AnswerControls
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.more_questions import choose_more_questions
from mrp_ui.your_data.widgets import ask, choose_column

_VOTES = {
    "election": "An election: seats, for any number of parties",
    "chain": "Turnout, then major party, then candidate",
}


def show(draft: Draft) -> None:
    _choose_question(draft)
    choose_more_questions(draft)


def _choose_question(draft: Draft) -> None:
    recipe, change = draft.recipe, partial(_set_column, draft)
    left, right = st.columns(2, gap="large")
    with left:
        if not choose_column("Question", draft.survey(), recipe.question.column, change):
            return
        answers = AnswerControls(draft.survey(), recipe.question, draft.set_question)
        kind: str = answers.kind
        if answers.shown.has_categories and (recipe.election or recipe.chain):
            kind = "election"
        elif recipe.chain:
            kind = "chain"
        answers.choose_kind(KINDS | _VOTES, kind, partial(_set_kind, draft, answers))
        if kind == "chain":
            _choose_two_parties(draft, answers)
        else:
            answers.choose_roles()
        if kind in _VOTES:
            _choose_turnout(draft, is_optional=kind == "election")
    with right:
        answers.show_counts()


def _set_column(draft: Draft, column: str | None) -> None:
    """A renamed column keeps its answers' roles, and another question starts afresh."""
    recipe, old = draft.recipe, draft.recipe.question
    if column is None:
        return
    others = draft.questions()
    chain, election = recipe.chain, recipe.election
    if old.column and draft.survey().find(old.column) is None:
        question, others = old.changed(column=column), [q for q in others if q.column != old.column]
    else:
        if old.trials is not None or not is_continuous(draft.survey(), column):
            family = old.family if old.family and old.are_shares else "binary"
            question = Question(column=column, family=family, trials=old.trials)
        else:
            question, chain, election = Question(column=column, family="continuous"), None, None
        question = next((each for each in others if each.column == column), question)
        chain = chain and chain.changed(major=chain.major and Question())
    draft.choose(question=question, chain=chain, election=election)
    if others:
        draft.set_questions([question, *(each for each in others if each.column != column)])


def _set_kind(draft: Draft, answers: AnswerControls, kind: str) -> None:
    shown, chain, election = answers.shown, None, None
    if kind == "chain":
        counts = draft.survey().labels(answers.column).value_counts()
        rival = counts[counts.index.isin(shown.no)].nlargest(1).index
        question = Question(column=shown.column, family="binary", yes=shown.yes, no=tuple(rival))
        chain = ChainLinks(turnout=Question(), major=Question(yes=(*question.yes, *question.no)))
    elif kind == "election":
        question, election = answers.as_kind("unordered"), Election()
    else:
        question = answers.as_kind(kind)
    draft.set_question(question)
    draft.choose(chain=chain, election=election)


def _choose_two_parties(draft: Draft, answers: AnswerControls) -> None:
    chain, yes, no = draft.recipe.chain, answers.shown.yes, answers.shown.no
    assert chain is not None

    def change(yes: Sequence[str], no: Sequence[str]) -> None:
        major, both = chain.major, (*yes, *no)
        if major and draft.survey().find(major.column or "") in (None, answers.column):
            major = Question(yes=both, leave_out=besides(major.leave_out, both))
        draft.set_question(answers.shown.changed(yes=yes, no=no, leave_out=()))
        draft.choose(chain=chain.changed(major=major))

    answers.pick("The candidate", yes, lambda new: change(new, besides(no, new)))
    hint = "Among voters, any other answer is not a major party."
    answers.pick("The other major party", no, lambda new: change(besides(yes, new), new), hint)
    ask(
        st.radio,
        "The candidate's share of",
        chain.among,
        lambda among: draft.choose(chain=chain.changed(among=among)),
        options=AMONG,
        horizontal=True,
    )


def _choose_turnout(draft: Draft, is_optional: bool) -> None:
    """The question's column holds the vote; another says who voted."""
    chain = draft.recipe.chain or ChainLinks(turnout=Question(), among="voters")

    def save(turnout: Question) -> None:
        draft.choose(chain=chain.changed(turnout=turnout) if turnout.column else None)

    if choose_column(
        "Turnout",
        draft.survey(),
        chain.turnout.column,
        lambda column: save(Question(column=column)),
        optional="Every group votes at the same rate" if is_optional else None,
        hint="The column that says who voted, or who will.",
    ):
        turnout = AnswerControls(
            draft.survey(), chain.turnout.changed(family="binary"), save, "turnout"
        )
        turnout.choose_yes("Counts as voting", "Turnout unknown")
        turnout.show_outcome()
