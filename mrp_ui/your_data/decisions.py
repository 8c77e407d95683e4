"""An error's remedies as buttons, and the decisions so made, each of which can be undone."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from mrp_core.errors import InputError, Remedy, listed
from mrp_data.matching.choices import Match
from mrp_ui import text
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.widgets import ask, show_choice

# Where each choice that an error may ask for is made.
_STEPS = {
    "Survey": ("survey",),
    "Question": (
        "question",
        "yes",
        "family",
        "no",
        "order",
        "leave_out",
        "keep",
        "trials",
        "voted",
        "not_voted",
    ),
    "Population": ("population", "margins", "count", "past_vote", "past_results"),
    "Match": ("column", "levels", "leave_unmatched"),
    "Model": ("formula", "weights", "time", "neighbours", "outlines", "priors", "standing"),
}
# The words on the control for each choice that can be made on the spot.
_OFFERS = {
    "drop": "Drop {label} from the population",
    "estimate": "Estimate {label} anyway",
    "allow_gaps": "There is truly nobody",
    "allow_extremes": "These values are right",
    "use": "Go on without {variable}",
    "year": "Year of the survey",
    "day_first": "The day comes first",
    "month_first": "The month comes first",
    "no_trend": "Go on without a trend",
    "levels": "Leave out the rows with {label}",
}
# What is said of a variable once a choice has been made about it.
_DECISIONS = {
    "levels": "matched or left out by you: {}",
    "merge": "merged into {}",
    "drop": "dropped from the population: {}",
    "estimate": "estimated with no respondents: {}",
    "year": "ages are as in {}",
    "allow_gaps": "where there is no count, there is nobody",
    "allow_extremes": "values far from the rest are right",
}


@contextmanager
def remedies(draft: Draft) -> Iterator[None]:
    """Show an `InputError` with the ways to mend it, and carry on."""
    try:
        yield
    except InputError as error:
        show_error(draft, error)


def show_error(draft: Draft, error: InputError) -> None:
    st.error(text.markdown(error))
    key = partial(draft.key, hash(str(error)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for remedy in error.remedies:
            _offer(draft, remedy, key(remedy.choice))
        choices = {remedy.choice for remedy in error.remedies}
        for step, made_there in _STEPS.items():
            if step != draft.step and choices.intersection(made_there):
                st.button(f"Go to {step}", key(step), on_click=setattr, args=(draft, "step", step))


def show_decisions(draft: Draft, variable: str, choices: Iterable[str] = _DECISIONS) -> None:
    match, plain = draft.recipe.matches.get(variable, Match()), Match()
    for choice in choices:
        if (made := getattr(match, choice)) == getattr(plain, choice):
            continue
        shown = dict.fromkeys(made.values()) if choice == "merge" else made
        words = _DECISIONS[choice].format(shown if isinstance(made, int) else listed(shown))
        undo = partial(draft.change_match, variable, **{choice: getattr(plain, choice)})
        show_choice(f"{variable}: {words}.", undo)


def _offer(draft: Draft, remedy: Remedy, key: str) -> None:
    def mend(value: object = remedy.value) -> None:
        chosen = remedy._replace(value=None if value is None else str(value))
        draft.recipe = draft.recipe.mended(chosen)

    words = _OFFERS.get(remedy.choice, "").format(**remedy._asdict())
    if remedy.choice == "year":
        ask(
            st.number_input,
            words,
            None,
            mend,
            key,
            value=None,
            min_value=1900,
            max_value=2200,
            width=200,
        )
    elif remedy.choice == "formula" and remedy.value:
        st.button("Add it to the model", key, on_click=partial(draft.choose, formula=remedy.value))
    elif remedy.choice == "column" and remedy.value and draft.step != "Match":
        st.button(text.markdown(f"Use {remedy.value}"), key, on_click=mend)
    elif words and (remedy.choice != "levels" or remedy.value is None):
        st.button(text.markdown(words), key, on_click=mend)
