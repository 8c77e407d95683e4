"""Further questions to estimate in the same run, each with its own kind of answer."""

from functools import partial

import pandas as pd
import streamlit as st

from mrp_analysis.preparation.amounts import is_continuous
from mrp_analysis.preparation.question import describe, settle
from mrp_analysis.recipe import Question
from mrp_core.errors import InputError
from mrp_data.files.labels import label_key
from mrp_data.files.table import Table
from mrp_ui import text
from mrp_ui.your_data.answers import KINDS, AnswerControls
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.widgets import ask, column_titles


def choose_more_questions(draft: Draft) -> None:
    survey, recipe = draft.survey(), draft.recipe
    first = survey.find(recipe.question.column or "")
    others = {survey.find(column := str(each.column)) or column: each for each in draft.questions()}
    others.pop(str(first), None)

    def choose(columns: list[str], is_all: bool = False) -> None:
        chosen = [others.get(column, Question(column=column)) for column in columns]
        draft.choose(questions="all" if is_all else ())
        draft.set_questions([recipe.question, *chosen] if first and chosen else chosen)

    with st.expander("Several questions, or all, in one run", bool(recipe.questions)):
        ask(
            st.checkbox,
            "Every question in the survey",
            recipe.questions == "all",
            partial(choose, list(others)),
            help="Not weights, identifiers, dates or free text. Untick it to remove a few.",
        )
        titles = {column: column for column in others} | column_titles(survey)
        ask(
            st.multiselect,
            "More questions",
            list(others),
            choose,
            options={column: title for column, title in titles.items() if column != first},
            placeholder="Choose columns, or type to search",
            disabled=recipe.questions == "all",
            select_all=False,
        )
        if recipe.questions == "all" and not (draft.inputs.population or draft.inputs.margins):
            st.caption("Any that the population has too, such as sex, will drop out of this list.")
        if others:
            _copy_roles(draft, recipe.question, "question")
            outcomes = [(titles[column], _outcome(survey, each)) for column, each in others.items()]
            st.dataframe(pd.DataFrame(outcomes, columns=["Question", "Answers"]), hide_index=True)
            _edit_one(draft, {c: others[c] for c in others if survey.find(c)}, titles)


def _outcome(survey: Table, question: Question) -> str:
    try:
        return describe(settle(survey, question))
    except InputError as error:
        return f"To decide. {error}"


def _edit_one(draft: Draft, others: dict[str, Question], titles: dict[str, str]) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        label, key = "Change how one is counted", draft.key("edited question")
        if not (column := st.selectbox(label, others, None, titles.__getitem__, key=key)):
            return
        answers = AnswerControls(draft.survey(), others[column], draft.set_question, "more")
        answers.choose_kind(KINDS, answers.kind, lambda kind: answers.save(answers.as_kind(kind)))
        answers.choose_roles()
        _copy_roles(draft, others[column], "more")
    with right:
        answers.show_counts()


def _copy_roles(draft: Draft, model: Question, place: str) -> None:
    """Offer to count in the same way every question whose answers are all among this one's."""
    survey, first = draft.survey(), draft.recipe.question
    named = set(map(label_key, (*model.yes, *model.no, *model.order, *model.leave_out)))

    def copied(question: Question) -> Question:
        column = survey.find(str(question.column))
        if column is None or column == first.column or not (model.yes or model.order):
            return question
        if is_continuous(survey, column):
            return question
        blanks = set(map(label_key, survey.non_answers(column)))
        is_alike = set(map(label_key, survey.labels(column).categories)) <= named | blanks
        return model.changed(column=question.column) if is_alike else question

    questions = draft.questions()
    copies = list(map(copied, questions))
    changed = [new.column for new, old in zip(copies, questions, strict=True) if new != old]
    if changed and not (model is first and draft.recipe.chain):
        words = f"Do as for {model.column} in {text.count(len(changed), 'similar question')}"
        st.button(
            text.markdown(words),
            draft.key(place, "copy"),
            help=text.markdown(f"These have the same answers: {', '.join(map(str, changed))}."),
            on_click=partial(draft.set_questions, copies),
        )
