"""Step 1: open a survey, a saved recipe, or the example."""

import io
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mrp_analysis.example import RECIPE, example_files
from mrp_analysis.past_vote import READY_RESULTS, ready_results
from mrp_analysis.preparation.inputs import (
    READY_AREAS,
    READY_POPULATIONS,
    Inputs,
    each_of,
    ready_areas,
    ready_population,
)
from mrp_analysis.recipe import Recipe
from mrp_core.model.formula import parse_formula
from mrp_data.files.limits import LIMITS
from mrp_data.files.reading import open_table
from mrp_data.files.table import Table
from mrp_ui import controls, downloads, text, url
from mrp_ui.your_data.draft import Draft, measured_by
from mrp_ui.your_data.uploads import attachment, upload

_WEIGHT_NAMES = ("weight", "weights", "wt", "wgt")


def show(draft: Draft) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        attachment(draft, "survey", "Survey file", then=partial(_use_survey, draft))
        if (survey := draft.inputs.survey) is None:
            st.caption(
                "A row is a respondent, or a count of yes answers out of a total. Up to "
                f"{LIMITS['rows']:,} rows and {LIMITS['columns']:,} columns. Your files stay in "
                "this visit's memory: they are not saved, and nobody else sees them."
            )
        else:
            for note in survey.notes:
                st.caption(text.markdown(note))
            questions = [survey.codebook(column).question for column in survey.columns]
            columns = pd.DataFrame({"column": survey.columns, "question": questions})
            st.dataframe(
                columns if any(questions) else columns[["column"]], hide_index=True, height=250
            )
    with right:
        st.markdown("**No file to hand?**")
        with st.container(horizontal=True):
            loss = "The example will replace your files and choices."
            st.button("Try the example", on_click=_ask_first, args=(draft, loss, _use_example))
            st.download_button(
                "Download example files", _example_zip, "mrp-example.zip", on_click="ignore"
            )
        st.markdown("**Repeating an analysis?**")
        upload(
            draft,
            "Saved recipe",
            partial(_open_recipe, draft),
            [".json"],
            hint="A recipe holds the choices of an earlier analysis, to repeat on a new wave.",
        )
        if any(dict(draft.recipe.files).values()):
            missing = draft.inputs.lacking(draft.recipe.files)
            still = f" Still to open: {', '.join(missing)}." if missing else ""
            st.success(text.markdown(f"The recipe's choices are filled in.{still}"))
        if draft.inputs != Inputs():
            forget = partial(
                _ask_first, draft, "Your files and choices will be forgotten.", _forget
            )
            st.button("Forget my files and start again", type="tertiary", on_click=forget)


def _ask_first(draft: Draft, loss: str, action: Callable[[Draft], None]) -> None:
    if draft.inputs == Inputs() and draft.recipe == Recipe():
        action(draft)
    else:
        draft.pending = loss, partial(action, draft)


def _use_survey(draft: Draft, survey: Table | None) -> None:
    controls.offer_upload(None)
    if survey is None:
        draft.totals_for = None  # the next wave may well have the same name
    elif draft.recipe.question.column is None:
        # A guess must not change the estimates, so weights found by name are only compared.
        weights = next(filter(None, map(survey.find, _WEIGHT_NAMES)), None)
        if weights and survey.is_numeric(weights):
            draft.choose(weights=weights, weights_in_model=False)


def _open_recipe(draft: Draft, name: str, content: bytes) -> None:
    recipe = Recipe.from_json(content, name)
    if recipe.formula and not recipe.question.column:
        column = parse_formula(recipe.formula).response
        recipe = recipe.changed(question=recipe.question.changed(column=column))
    files = recipe.files
    # Only ready data sets are opened by name: a page never reads a path that a recipe gives.
    load = partial(downloads.load, on_cancel=lambda: None)
    ready: dict[str, Any] = {}
    if files.population and files.population in READY_POPULATIONS:
        ready["population"] = ready_population(load(files.population))
    if files.past_results == READY_RESULTS:
        load(READY_RESULTS)  # with progress, if it must be downloaded
        ready["past_results"] = ready_results()
    uploaded = [table for table in draft.inputs.areas if table.name not in READY_AREAS]
    # As on the command line, a ready population brings its own predictors if no others are given.
    wanted = files.areas or (() if uploaded else each_of(files.population))
    names = [name for name in wanted if name in READY_AREAS]
    ready["areas"] = (*uploaded, *(ready_areas(load(name)) for name in names))

    def use() -> None:
        draft.attach(**ready)
        draft.recipe = recipe
        draft.totals_for = measured_by(recipe, files.survey)
        url.write("engine", None if recipe.engine == "fast" else recipe.engine)

    if draft.recipe.question.column is None:
        use()
    else:
        draft.pending = f"{text.markdown(name)} will replace your choices.", use


def _use_example(draft: Draft) -> None:
    files = RECIPE.files
    survey, population, areas = (
        open_table(name, example_files()[name])
        for name in map(str, (files.survey, files.population, *files.areas))
    )
    _forget(draft)
    draft.attach(survey=survey, population=population, areas=(areas,))
    draft.recipe, draft.step = RECIPE.changed(files={}, count=None), "Results"


def _forget(draft: Draft) -> None:
    controls.offer_upload(None)
    vars(draft).update(vars(Draft(edition=draft.edition + 1)))


def _example_zip() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in example_files().items():
            archive.writestr(name, content)
    return buffer.getvalue()
