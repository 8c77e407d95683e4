"""Step 3: the population's cells or margins, and predictors for its areas."""

from functools import partial

import streamlit as st

from mrp_analysis.past_vote import READY_RESULTS, ready_results
from mrp_analysis.preparation.inputs import (
    READY_AREAS,
    READY_POPULATIONS,
    ready_areas,
    ready_population,
)
from mrp_analysis.preparation.terms import describing_areas, split_terms, term_columns
from mrp_core.errors import InputError, listed
from mrp_data.builtin import DATASETS
from mrp_data.dataset import Dataset
from mrp_data.files.table import Table
from mrp_data.matching.counts import ONE_EACH
from mrp_data.matching.population import Population
from mrp_ui import downloads, text
from mrp_ui.page import input_errors
from mrp_ui.your_data.decisions import show_decisions
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.uploads import attachment
from mrp_ui.your_data.widgets import choose_column, column_titles

_MOST_NAMED = 10


def show(draft: Draft) -> None:
    inputs = draft.inputs
    cells, margins, predictors = st.columns(3, gap="medium")
    with cells, input_errors():
        _heading("Cells", "Counts of each kind of person in each area, as rows or as columns.")
        attachment(draft, "population", "Table of cells", hint="Repeated cells are summed.")
        for name in READY_POPULATIONS if inputs.population is None else ():
            if data := _ready_button(name, "Use"):
                others = [table for table in inputs.areas if table.name != name]
                draft.attach(population=ready_population(data), areas=(*others, ready_areas(data)))
                st.rerun()
    with margins:
        _heading("Margins", "In place of cells, or to add a variable such as party.")
        hint = (
            "Counts by area and one or more variables, or four columns: the area, `variable`, "
            "`level` and a count. Each new variable is modelled from the survey's demographics, "
            "then raked to these counts."
        )
        attachment(draft, "margins", "Margins for each area", hint=hint)
    with predictors, input_errors():
        _heading("Area predictors", "Optional. One good one, such as past vote, helps most.")
        _area_tables(draft)
    with input_errors():
        _past_vote(draft)
    if table := inputs.population or next(iter(inputs.margins), None):
        for variable in draft.recipe.matches:
            show_decisions(draft, variable, ("drop", "allow_gaps"))
        try:
            population = draft.population()
        except InputError:
            _columns(draft, table, None)
            raise
        _columns(draft, table, population)
        _describe(population, draft.recipe.formula)


def predictor_label(population: Population, predictor: str) -> str:
    """A ready predictor in words; the visitor's own by its name, and its label if it has one."""
    table = population.source(predictor)[0]
    if table.name in DATASETS:
        return DATASETS[table.name].predictors.get(predictor, predictor)
    return column_titles(table).get(predictor, predictor)


def _heading(title: str, explanation: str) -> None:
    st.markdown(f"**{title}**  \n:small[{explanation}]")


def _ready_button(name: str, verb: str) -> Dataset | None:
    entry = DATASETS[name]
    download = "" if entry.is_ready() else " It is downloaded once."
    return downloads.load_on_click(f"{verb} {entry.title}", name, entry.description + download)


def _area_tables(draft: Draft) -> None:
    attachment(draft, "areas", "Table of area predictors", hint="A row for each area.")
    tables = draft.inputs.areas
    for name in READY_AREAS:
        is_new = name not in (*READY_POPULATIONS, *(table.name for table in tables))
        if is_new and (data := _ready_button(name, "Add")):
            draft.attach(areas=(*tables, ready_areas(data)))
            st.rerun()


def _past_vote(draft: Draft) -> None:
    column, survey, results = draft.recipe.past_vote, draft.inputs.survey, draft.inputs.past_results
    if survey is None:
        return
    with st.expander("Does the survey ask how people voted last time?", bool(column or results)):
        left, right = st.columns(2, gap="medium")
        with left:
            choose_column(
                "Past vote",
                survey,
                column,
                lambda column: draft.revise(past_vote=column),
                optional="Not used",
                hint="Keep those who did not vote as an answer of their own.",
            )
            st.caption("The population is split to match the results. The rest did not vote.")
        if column or results:
            with right:
                hint = "The area and a column of votes for each party, or area, party and votes."
                attachment(draft, "past_results", "Results of that election", hint=hint)
                if results is None and _ready_button(READY_RESULTS, "Use"):
                    draft.attach(past_results=ready_results())
                    st.rerun()


def _columns(draft: Draft, table: Table, population: Population | None) -> None:
    """Which column is the count and which the area, starting from what is plain."""
    count, area = draft.recipe.count, draft.recipe.area
    if population:  # a wide table has neither under these names
        count = count if count == ONE_EACH else table.find(population.count)
        area = table.find(population.area)
    left, middle, _ = st.columns(3, gap="medium")
    with left:
        choose_column(
            "Column of counts",
            table,
            count,
            lambda c: draft.choose(count=c),
            optional="Found by itself",
            also={ONE_EACH: "(None: each row is one member)"},
        )
    with middle:
        choose_column(
            "Column of areas", table, area, partial(_set_area, draft), optional="Found by itself"
        )


def _set_area(draft: Draft, area: str | None) -> None:
    """Estimates that were for each area are now for each of the new ones."""
    by = draft.recipe.by
    draft.choose(area=area, by=None if by == (draft.recipe.area,) else by)


def _describe(population: Population, formula: str | None) -> None:
    variables = [
        f"{name} ({text.count(len(population.levels(name)), 'level')})"
        for name in population.cell_variables()
    ]
    total = f"A total of {population.counts.sum():,.0f}" if population.has_sizes else "Shares"
    sentence = f"{total}, by {', '.join(variables)}."
    titles = {n: predictor_label(population, n) for ns in describing_areas(population) for n in ns}
    if titles:
        sentence += f" Known for each area: {'; '.join(list(titles.values())[:_MOST_NAMED])}."
    st.success(text.markdown(sentence))
    used = term_columns(*split_terms(formula)) if formula else titles
    if unused := [title for name, title in titles.items() if name not in used]:
        st.info(text.markdown(f"Your model does not use {listed(unused)}. Add any under Model."))
    for note in population.notes:
        st.caption(text.markdown(note))
