"""What is known besides the poll: totals to calibrate to, and the rules of an election."""

from functools import partial

import streamlit as st

from mrp_analysis.preparation.terms import describing_areas
from mrp_analysis.recipe import Election
from mrp_ui import text
from mrp_ui.your_data.answers import AnswerControls
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.uploads import attachment
from mrp_ui.your_data.widgets import ask, ask_percent

_SHARED_BY = ("National", "Regional", "Local")


def choose_totals(draft: Draft) -> None:
    recipe, total = draft.recipe, draft.recipe.total
    if not recipe.question.column or not draft.survey().find(recipe.question.column):
        return
    question = AnswerControls(draft.survey(), recipe.question, draft.set_question).shown

    def save(total: float | dict[str, float] | None) -> None:
        draft.keep_trend()
        draft.choose(total=None if total == {} else total)
        draft.confirm_totals()

    def save_one(answer: str, share: float | None) -> None:
        shares = _shares(draft.recipe.total) | {answer: share}
        save({name: share for name, share in shares.items() if share is not None})

    with st.expander("Calibrate to known totals", bool(draft.inputs.totals) or total is not None):
        st.caption(text.markdown(f"Each draw for {question.column} is shifted to meet them all."))
        single = None if isinstance(total, dict) else total
        if question.has_categories:
            st.markdown("Known overall shares, %")
            with st.container(horizontal=True):
                for answer in dict.fromkeys([*question.order, *_shares(total)]):
                    share, change = _shares(total).get(answer), partial(save_one, answer)
                    ask_percent(text.markdown(answer), share, change, answer, width=120)
        elif question.are_shares:
            ask_percent("Known overall share, %", single, save)
        else:
            ask(st.number_input, "Known overall mean", single, save, value=None)
        hint = (
            "A column that says where or who, such as the area or race, and one named `share`, or "
            "one for each answer. Groups that are not listed are left as they are."
        )
        attachment(draft, "totals", "Known totals by area or group", hint=hint)


def _shares(total: float | dict[str, float] | None) -> dict[str, float]:
    return total if isinstance(total, dict) else {}


def choose_election(draft: Draft) -> None:
    election = draft.recipe.election
    if not (election or draft.inputs.standing or draft.recipe.files.standing):
        return
    with st.expander("The election", expanded=True):
        hint = "The area and `category`, a row a candidate; or the area and a column a party."
        attachment(draft, "standing", "Who stands where", hint=hint)
        if draft.inputs.standing is None:
            st.caption("Without this table, every party stands in every area.")
        _choose_seats(draft)
        choose_allowance(draft)


def choose_allowance(draft: Draft) -> None:
    election, usual = draft.recipe.election or Election(), Election().error
    st.markdown(
        "Allowance for polling error, in points",
        help="Polls can be wrong together, however large. Each number is the SD of an error in an "
        "even share. It widens intervals and chances; 0 makes no allowance.",
    )
    with st.container(horizontal=True):
        for choice, words, default in zip(Election.ERRORS, _SHARED_BY, usual, strict=True):
            share, change = getattr(election, choice), partial(_set_rule, draft, choice)
            ask_percent(words, share, change, most=20, default=default, width=120)


def _set_rule(draft: Draft, choice: str, value: object) -> None:
    draft.revise(election=(draft.recipe.election or Election()).changed(**{choice: value}))


def _choose_seats(draft: Draft) -> None:
    election = draft.recipe.election or Election()
    numeric = [*describing_areas(draft.population())[0], election.seat_weights]
    ask(
        st.selectbox,
        "Seats in each area",
        election.seat_weights,
        partial(_set_rule, draft, "seat_weights"),
        options=list(dict.fromkeys(filter(None, numeric))),
        index=None,
        placeholder="One each",
        help="A column of the table of area predictors, such as electoral votes.",
    )
    ask(
        st.checkbox,
        "Each party's earlier share predicts its own vote",
        election.own_share,
        partial(_set_rule, draft, "own_share"),
        help="They come from past vote, or else from area predictors named after the parties.",
    )
