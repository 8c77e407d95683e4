"""Step 3: the population's cells or margins, and predictors for its areas."""

from contextlib import suppress
from functools import partial

import streamlit as st

from mrp_analysis.preparation.inputs import (
    READY_AREAS,
    READY_POPULATIONS,
    ready_areas,
    ready_population,
)
from mrp_core.errors import InputError, listed
from mrp_data.builtin import DATASETS
from mrp_data.files.table import Table
from mrp_data.matching.counts import count_column
from mrp_data.matching.population import Population, area_column
from mrp_ui import controls, text
from mrp_ui.page import input_errors
from mrp_ui.your_data.draft import Draft, attachment, choose_column, show_file, upload


def show(draft: Draft) -> None:
    inputs = draft.inputs
    cells, margins, predictors = st.columns(3, gap="medium")
    with cells, input_errors():
        _heading("Cells", "A row for each area and kind of person, with a count.")
        attachment(draft, "population", "Table of cells", hint="Repeated cells are summed.")
        for name in READY_POPULATIONS if inputs.population is None else ():
            if _ready_button(name, "Use"):
                data = controls.load_dataset(name)
                others = [table for table in inputs.areas if table.name != name]
                draft.attach(population=ready_population(data), areas=(*others, ready_areas(data)))
                st.rerun()
    with margins:
        _heading("Margins", "In place of cells, or to add a variable such as party.")
        hint = (
            "Four columns: the area, `variable`, `level` and a count. Each variable is modelled "
            "from the survey's demographics, then raked to these margins."
        )
        attachment(draft, "margins", "Margins for each area", hint=hint)
    with predictors, input_errors():
        _heading("Area predictors", "Optional. One good one, such as past vote, helps most.")
        _area_tables(draft)
    if table := inputs.population or inputs.margins:
        _columns(draft, table)
        _describe(draft.population())


def _heading(title: str, explanation: str) -> None:
    st.markdown(f"**{title}**  \n:small[{explanation}]")


def _ready_button(name: str, verb: str) -> bool:
    entry = DATASETS[name]
    download = "" if entry.is_ready() else " It is downloaded once."
    return st.button(f"{verb} {entry.title}", help=entry.description + download)


def _area_tables(draft: Draft) -> None:
    tables = draft.inputs.areas

    def add(table: Table) -> None:
        draft.attach(areas=(*(other for other in tables if other.name != table.name), table))

    for table in tables:
        others = tuple(other for other in tables if other is not table)
        show_file(table, partial(draft.attach, areas=others), draft.key("areas", table.name))
    upload(draft, "Table of area predictors", add, hint="A row for each area.")
    for name in READY_AREAS:
        is_new = name not in (*READY_POPULATIONS, *(table.name for table in tables))
        if is_new and _ready_button(name, "Add"):
            add(ready_areas(controls.load_dataset(name)))
            st.rerun()


def _columns(draft: Draft, table: Table) -> None:
    """Which column is the count and which the area, starting from what is plain."""
    count, area = (table.find(name or "") for name in (draft.recipe.count, draft.recipe.area))
    with suppress(InputError):
        count = count_column(table, count)
    left, middle, _ = st.columns(3, gap="medium")
    with left:
        count = choose_column(draft, "Column of counts", table, count)
    with middle:
        area = choose_column(draft, "Column of areas", table, area_column(table, count or "", area))
    if area != draft.recipe.area and draft.recipe.area is not None:
        draft.choose(by=None)
    draft.choose(count=count, area=area)


def _describe(population: Population) -> None:
    variables = [
        f"{name} ({text.count(len(population.levels(name)), 'level')})"
        for name in population.cell_variables()
    ]
    sentence = f"A total of {population.counts.sum():,.0f}, by {', '.join(variables)}."
    if predictors := population.area_predictors():
        sentence += f" Known for each area: {listed(predictors, 10)}."
    st.success(text.markdown(sentence))
    for note in population.notes:
        st.caption(text.markdown(note))
