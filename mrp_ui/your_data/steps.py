"""The frame round the steps: moving between them, saving, and questions that must come first."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from mrp_analysis.preparation.inputs import Inputs
from mrp_core.errors import InputError
from mrp_ui import text
from mrp_ui.page import warn_before_leaving
from mrp_ui.report.summary import total_in_words
from mrp_ui.your_data.decisions import show_error
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.widgets import ask, show_refusal


def run_steps(steps: Mapping[str, Callable[[Draft], None]]) -> None:
    """Show the row of steps, the visitor's current one, and the way to the next."""
    draft: Draft = st.session_state.setdefault("your_data.draft", Draft())
    names, go = list(steps), partial(setattr, draft, "step")
    has_files = draft.inputs != Inputs()
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        ask(
            st.segmented_control,
            "Step",
            draft.step,
            go,
            options={name: f"{number} · {name}" for number, name in enumerate(names, start=1)},
            required=True,
            label_visibility="collapsed",
        )
        if has_files:
            st.download_button(
                "Save my choices",
                lambda: draft.recipe_to_save().to_json(),
                "recipe.json",
                help="A recipe of your choices so far, to open again under Survey.",
                on_click="ignore",
                type="tertiary",
            )
    with st.container():
        show_refusal()
        _confirm_loss(draft)
        is_in_doubt = _query_totals(draft)
    is_stuck = is_in_doubt and draft.step == names[-1]
    # Each step has its own place, so that the last one does not linger through a long fit.
    places = [st.container(key=f"step-{n}") if n == draft.step else st.empty() for n in names]
    with places[names.index(draft.step)]:
        try:
            if not is_stuck:
                steps[draft.step](draft)
        except InputError as error:
            show_error(draft, error)
    if draft.step != names[-1] and draft.inputs.survey is not None:
        following = names[names.index(draft.step) + 1]
        st.button(f"Next: {following}", type="primary", on_click=go, args=(following,))
    if has_files:
        warn_before_leaving()


def _confirm_loss(draft: Draft) -> None:
    if draft.pending is None:
        return
    loss, action = draft.pending

    def answer(is_agreed: bool) -> None:
        draft.pending = None
        if is_agreed:
            action()

    st.warning(f"{loss} **Save my choices** keeps a recipe of them.")
    with st.container(horizontal=True):
        st.button("Go ahead", on_click=answer, args=(True,))
        st.button("Cancel", on_click=answer, args=(False,))


def _query_totals(draft: Draft) -> bool:
    """Ask whether known totals still hold, if the question or the survey has changed under them."""
    known = [table.name for table in draft.inputs.totals]
    known += filter(None, [total_in_words(draft.recipe)])
    if not known or draft.inputs.survey is None or draft.totals_for == draft.measured():
        return False

    def clear() -> None:
        draft.attach(totals=())
        draft.choose(total=None, files=draft.recipe.files.changed(totals=None))

    doubt = "The known totals were given for another survey, another period or other answers"
    st.warning(text.markdown(f"{doubt}: {'; '.join(known)}."))
    with st.container(horizontal=True):
        st.button("Stop calibrating", on_click=clear)
        st.button("Keep calibrating", on_click=draft.confirm_totals)
    return True
