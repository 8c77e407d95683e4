"""What else a model may lean on: neighbouring areas, and the user's own priors."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from mrp_core.errors import InputError
from mrp_data.matching.outlines import match_outlines
from mrp_ui import text
from mrp_ui.page import input_errors
from mrp_ui.titles import priors_in_words
from mrp_ui.views.priors import set_prior
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.fitted import first_analysis, fit_draft
from mrp_ui.your_data.outlines import give_outlines
from mrp_ui.your_data.uploads import attachment
from mrp_ui.your_data.widgets import show_choice


def is_spatial(term: str) -> bool:
    return term.startswith("spatial(")


def choose_neighbours(draft: Draft) -> None:
    is_wanted = bool(draft.inputs.neighbours or draft.recipe.files.neighbours)
    with suppress(InputError):  # the model's terms report it
        is_wanted |= any(map(is_spatial, draft.terms()))
    if is_wanted:
        is_chosen = bool(
            draft.recipe.spatial or draft.recipe.formula or draft.recipe.files.neighbours
        )
        with st.expander("Which areas are neighbours?", is_chosen or bool(draft.inputs.neighbours)):
            st.caption("US states and counties need no file. For other areas, give either one.")
            hint = "Two columns of areas, a row for each pair of neighbours."
            attachment(draft, "neighbours", "Table of neighbours", hint=hint)
            people, names = draft.population(), draft.recipe.outline_names
            given = people.levels(people.area), people.area, draft.inputs.outlines, names
            give_outlines(draft, draft.latest("outlines", given, lambda: match_outlines(*given)))


def choose_priors(draft: Draft) -> None:
    """Only a fit knows its terms and their priors, so the model is fitted once one is to be set."""
    priors, width = draft.recipe.priors, draft.recipe.prior_width

    def save(term: str, prior: Any) -> None:
        draft.choose(priors=draft.recipe.priors | {term: prior})

    with st.expander("Your own priors", bool(priors) or width != 1), input_errors():
        for term, prior in priors.items():
            undo = partial(draft.choose, priors={t: p for t, p in priors.items() if t != term})
            words = f"{priors_in_words([(term, prior)])}."
            show_choice(words, undo, draft.key("undo prior", term))
        if width != 1:
            undo = partial(draft.choose, prior_width=1)
            show_choice(f"Every prior is {width:g} times as wide.", undo, draft.key("undo width"))
        if st.toggle("Set a prior", key="your_data.priors"):
            analysis = first_analysis(fit_draft(draft))
            if draft.recipe.questions:
                first = analysis.recipe.question.column
                st.caption(text.markdown(f"It is for every question. These terms are {first}'s."))
            set_prior(analysis.fit.priors(), save)
            st.caption("  \n".join(map(text.markdown, analysis.fit.describe_priors())))
