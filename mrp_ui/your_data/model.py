"""Step 5: the model's terms, the survey's weights, and any known totals."""

from functools import partial
from itertools import combinations

import streamlit as st

from mrp_analysis.preparation.terms import (
    describing_areas,
    join_terms,
    shared_variables,
    split_terms,
    term_columns,
)
from mrp_analysis.preparation.time import Timeline
from mrp_core.model.formula import quote
from mrp_ui import text
from mrp_ui.your_data.decisions import remedies
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.known import choose_election, choose_totals
from mrp_ui.your_data.population import predictor_label
from mrp_ui.your_data.smoothing import choose_neighbours, choose_priors, is_spatial
from mrp_ui.your_data.time import choose_time
from mrp_ui.your_data.widgets import ask, choose_column


def show(draft: Draft) -> None:
    draft.require_first_steps()
    left, right = st.columns([3, 2], gap="large")
    with left:
        with remedies(draft):
            _terms(draft)
        choose_neighbours(draft)
    with right:
        first = st.container()
        timeline = choose_time(draft)
        with first:
            _report_by(draft, timeline)
            _weights(draft)
            choose_election(draft)
        choose_totals(draft)
        choose_priors(draft)
        ask(
            st.number_input,
            "Seed",
            draft.recipe.seed,
            lambda seed: draft.choose(seed=seed),
            min_value=0,
            max_value=2**32 - 1,
            help="The same seed gives the same numbers.",
        )


def _terms(draft: Draft) -> None:
    sections, terms, recipe = _offered_terms(draft), draft.terms(), draft.recipe
    offered = {_bare(term) for section in sections.values() for term in section}

    def tick(term: str, is_ticked: bool) -> None:
        if is_spatial(term):
            draft.revise(is_spatial, spatial=is_ticked)
            return
        others = [other for other in draft.terms() if _bare(other) not in (_bare(term), "1")]
        draft.set_terms([*others, term] if is_ticked else others)

    def write(further: str) -> None:
        ticked = [term for term in draft.terms() if _bare(term) in offered]
        draft.set_terms([*ticked, *split_terms(f"~ {further}")])

    for heading, section in sections.items():
        if section:
            st.markdown(f"**{heading}**")
        with st.container(horizontal=True):
            for term, words in section.items():
                is_ticked = _bare(term) in map(_bare, terms)
                ask(st.checkbox, text.markdown(words), is_ticked, partial(tick, term), term)
    further = " + ".join(term for term in terms if _bare(term) not in {*offered, "1"})
    example = "In lme4's notation, such as (1 + income|state)"
    ask(st.text_input, "Further terms", further, write, placeholder=example)
    formula = join_terms(draft.question_column(), terms)
    st.code(formula, language=None, wrap_lines=True)
    if recipe.questions:
        st.caption("Every question has these terms.")
    if recipe.election and recipe.election.own_share and recipe.question.has_categories:
        st.caption("The vote also gets each party's earlier share, if the population has them.")
    draft.timeline()  # which reads the formula and any dates


def _offered_terms(draft: Draft) -> dict[str, dict[str, str]]:
    """Under each heading, the terms that can be ticked and their words."""
    survey, population, recipe = draft.survey(), draft.population(), draft.recipe
    variables = shared_variables(survey, population, recipe)
    numeric, groupings = describing_areas(population)
    default, area = draft.default_terms(), population.area
    pooled = {term: "All of them, pooled" for term in default if term.startswith("pooled(")}
    smoothing = {
        term: f"A trend for each {area}" if area in term_columns(term) else "A trend for everyone"
        for term in default
        if term.startswith("walk(")
    }
    if area in variables:
        smoothing[f"spatial({quote(area)})"] = "Neighbouring areas are alike"
    return {
        "Area predictors": pooled
        | {quote(name): predictor_label(population, name) for name in numeric},
        "An effect for each level of": {f"(1|{quote(v)})": v for v in (*variables, *groupings)},
        "A slope for": {quote(v): v for v in variables if v != area and population.is_numeric(v)},
        "Smoothing": smoothing,
        "Interactions": {
            f"(1|{quote(a)}:{quote(b)})": f"{a} × {b}" for a, b in combinations(variables, 2)
        },
    }


def _bare(term: str) -> str:
    return term.replace(" ", "")


def _report_by(draft: Draft, timeline: Timeline | None) -> None:
    population, by = draft.population(), draft.recipe.by
    default = [timeline.name, population.area] if timeline else [population.area]
    current = default if by is None else list(by)
    options = [*default, *population.cell_variables(), *describing_areas(population)[1], *current]

    def change(chosen: list[str]) -> None:
        draft.keep_trend()
        draft.choose(by=None if chosen == default else chosen)

    ask(
        st.multiselect,
        "Estimate for each",
        current,
        change,
        options=list(dict.fromkeys(options)),
        placeholder="Everyone together",
        select_all=False,
    )


def _weights(draft: Draft) -> None:
    recipe = draft.recipe
    choose_column(
        "Survey weights",
        draft.survey(),
        recipe.weights,
        lambda column: draft.choose(weights=column, weights_in_model=True),
        optional="No weights",
        hint="They correct the estimates, and each area's weighted mean is shown beside MRP.",
    )
    if recipe.weights:
        ask(
            st.checkbox,
            "Correct the estimates by these weights",
            recipe.weights_in_model,
            lambda is_used: draft.choose(weights_in_model=is_used),
            help="This matters when the weights adjust for something that the model does not.",
        )
        if not recipe.weights_in_model:
            st.caption("Until this is ticked, they only give a weighted mean to compare with.")
