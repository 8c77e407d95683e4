"""Step 5: the model's terms, the survey's weights, and any known totals."""

from itertools import combinations

import streamlit as st

from mrp_analysis.preparation.terms import (
    default_terms,
    describing_areas,
    join_terms,
    shared_variables,
    split_terms,
)
from mrp_core.model.formula import parse_formula, quote
from mrp_ui import text
from mrp_ui.page import input_errors
from mrp_ui.your_data.draft import Draft, attachment, choose_column


def show(draft: Draft) -> None:
    draft.require_question()
    draft.population()
    left, right = st.columns([3, 2], gap="large")
    with left, input_errors():
        _terms(draft)
    with right:
        _report_by(draft)
        _weights(draft)
        _calibration(draft)
        hint = "The same seed gives the same numbers."
        seed = st.number_input(
            "Seed", 0, 2**32 - 1, draft.recipe.seed, key=draft.key("seed"), help=hint
        )
        draft.choose(seed=seed)


def _terms(draft: Draft) -> None:
    survey, population, recipe = draft.survey(), draft.population(), draft.recipe
    default = default_terms(survey, population, recipe)
    current = {
        term.replace(" ", ""): term
        for term in (split_terms(recipe.formula) if recipe.formula else default)
    }
    variables = shared_variables(survey, population, recipe)
    numeric, groupings = describing_areas(population)
    pooled = {term: "All of them, pooled" for term in default if term.startswith("pooled(")}
    sections = {
        "Area predictors": pooled | {quote(name): name for name in numeric},
        "An effect for each level of": {f"(1|{quote(v)})": v for v in (*variables, *groupings)},
        "Interactions": {
            f"(1|{quote(a)}:{quote(b)})": f"{a} × {b}" for a, b in combinations(variables, 2)
        },
    }
    ticked = []
    for heading, offered in sections.items():
        if offered:
            st.markdown(f"**{heading}**")
        with st.container(horizontal=True):
            for term, words in offered.items():
                was_ticked = current.pop(term.replace(" ", ""), None) is not None
                if st.checkbox(text.markdown(words), was_ticked, draft.key(term)):
                    ticked.append(term)
    further = st.text_input(
        "Further terms",
        " + ".join(term for term in current.values() if term != "1"),
        key=draft.key("further"),
        placeholder="In lme4's notation, such as (1 + income|state)",
    )
    terms = [*ticked, *split_terms(f"~ {further}")]
    formula = join_terms(
        recipe.question.column or parse_formula(recipe.formula or "").response, terms
    )
    st.code(formula, language=None, wrap_lines=True)
    parse_formula(formula)
    # The default is not written down, so that it follows later changes to files and matches.
    if recipe.formula is None or set(terms) != set(split_terms(recipe.formula)):
        draft.choose(formula=None if terms == default and recipe.question.column else formula)


def _report_by(draft: Draft) -> None:
    population, by = draft.population(), draft.recipe.by
    current = [population.area] if by is None else list(by)
    options = [*population.cell_variables(), *describing_areas(population)[1], *current]
    chosen = st.multiselect(
        "Estimate for each",
        list(dict.fromkeys(options)),
        current,
        key=draft.key("by"),
        placeholder="Everyone together",
        select_all=False,
    )
    draft.choose(by=None if chosen == [population.area] else chosen)


def _weights(draft: Draft) -> None:
    label, survey = "Survey weights", draft.survey()
    weights = choose_column(
        draft,
        label,
        survey,
        draft.recipe.weights,
        optional="None",
        hint="The weighted mean of each area is then shown beside MRP.",
    )
    in_model = st.checkbox(
        "Use them in the model too",
        bool(draft.recipe.weights) and draft.recipe.weights_in_model,
        draft.key("weights in model"),
        disabled=weights is None,
        help="Each cell then counts as its effective number of respondents, at its weighted mean. "
        "This helps when the weights adjust for something that the model does not.",
    )
    draft.choose(weights=weights, weights_in_model=in_model)


def _calibration(draft: Draft) -> None:
    recipe = draft.recipe
    if (recipe.chain or recipe.question.order) and not (draft.inputs.totals or recipe.total):
        return
    with st.expander("Calibrate to known totals", bool(draft.inputs.totals or recipe.total)):
        st.caption("Each draw is shifted on the logit scale until it meets the totals.")
        if draft.inputs.totals is None or recipe.total:
            key = draft.key("total")
            st.session_state.setdefault(key, recipe.total and 100 * recipe.total)
            percent = st.number_input(
                "Known overall share, %", 0.001, 99.999, None, 1.0, "%.2f", key
            )
            draft.choose(total=percent and round(percent / 100, 10))
        if draft.inputs.totals or not draft.recipe.total:
            hint = (
                "A column of areas, and one named `share`. Areas not listed are left as they are."
            )
            attachment(draft, "totals", "Known share in each area", hint=hint)
