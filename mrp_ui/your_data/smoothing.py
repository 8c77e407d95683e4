"""What else a model may lean on: neighbouring areas, and the user's own priors."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from mrp_analysis.poll import first_analysis
from mrp_core.errors import InputError
from mrp_data.matching.outlines import match_outlines
from mrp_ui import text
from mrp_ui.page import input_errors
from mrp_ui.titles import priors_in_words
from mrp_ui.views.priors import set_prior
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.fitted import fit_draft
from mrp_ui.your_data.outlines import give_outlines
from mrp_ui.your_data.uploads import attachment
from mrp_ui.your_data.widgets import show_choice


def is_spatial(term: str) -> bool:
    return term.startswith("spatial(")


def choose_neighbours(draft: Draft) -> None:
    recipe, inputs = draft.recipe, draft.inputs
    is_wanted = has_table = bool(inputs.neighbours or recipe.files.neighbours)
    with suppress(InputError):  # the model's terms report it
        is_wanted |= any(map(is_spatial, draft.terms()))
    if not is_wanted:
        return
    is_chosen = bool(has_table or recipe.spatial or recipe.formula)
    with st.expander("Which areas are neighbours?", is_chosen):
        st.caption("US states and counties need no file. For other areas, give either one.")
        hint = "Two columns of areas, a row for each pair of neighbours."
        attachment(draft, "neighbours", "Table of neighbours", hint=hint)
        people = draft.population()
        given = people.levels(people.area), people.area, inputs.outlines, recipe.outline_names
        give_outlines(draft, draft.call(match_outlines, *given))


def choose_priors(draft: Draft) -> None:
    """Only a fit knows its terms and their priors, so the model is fitted once one is to be set."""
    priors, width = draft.recipe.priors, draft.recipe.prior_width

    def save(term: str, prior: Any) -> None:
        draft.choose(priors=draft.recipe.priors | {term: prior})

    with st.expander("Your own priors", bool(priors) or width != 1), input_errors():
        for term, prior in priors.items():
            undo = partial(draft.choose, priors={t: p for t, p in priors.items() if t != term})
            show_choice(f"{priors_in_words([(term, prior)])}.", undo, term)
        if width != 1:
            undo = partial(draft.choose, prior_width=1)
            show_choice(f"Every prior is {width:g} times as wide.", undo)
        if st.toggle("Set a prior", key="your_data.priors"):
            analysis = first_analysis(fit_draft(draft))
            if draft.recipe.questions:
                first = analysis.recipe.question.column
                st.caption(text.markdown(f"It is for every question. These terms are {first}'s."))
            set_prior(analysis.fit.priors(), save)
            st.caption("  \n".join(map(text.markdown, analysis.fit.describe_priors())))
