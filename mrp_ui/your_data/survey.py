"""Step 1: open a survey, a saved recipe, or the example."""

import io
import zipfile

import pandas as pd
import streamlit as st

from mrp_analysis.example import RECIPE, example_files
from mrp_analysis.preparation.inputs import (
    READY_AREAS,
    READY_POPULATIONS,
    Inputs,
    ready_areas,
    ready_population,
)
from mrp_analysis.recipe import Recipe
from mrp_data.files.limits import LIMITS
from mrp_data.files.reading import open_table
from mrp_data.files.table import Table
from mrp_ui import controls, text, url
from mrp_ui.your_data.draft import Draft, show_file, upload

_WEIGHT_NAMES = ("weight", "weights", "wt", "wgt")


def show(draft: Draft) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        if (survey := draft.inputs.survey) is None:
            upload(draft, "Survey file", lambda table: _use_survey(draft, table))
            st.caption(
                "A row is a respondent, or a count of yes answers out of a total. Up to "
                f"{LIMITS['rows']:,} rows and {LIMITS['columns']:,} columns. Your files stay in "
                "this visit's memory: they are not saved, and nobody else sees them."
            )
        else:
            show_file(survey, lambda: draft.attach(survey=None), draft.key("survey"))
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
            st.button("Try the example", on_click=_use_example, args=(draft,))
            st.download_button(
                "Download example files", _example_zip, "mrp-example.zip", on_click="ignore"
            )
        upload(
            draft,
            "Saved recipe",
            lambda recipe: _use_recipe(draft, recipe),
            read=lambda name, content: Recipe.from_json(content, name),
            endings=[".json"],
            hint="A recipe holds the choices of an earlier analysis, to repeat on a new wave.",
        )
        if any(dict(draft.recipe.files).values()):
            missing = draft.inputs.lacking(draft.recipe.files)
            still = f" Still to open: {', '.join(missing)}." if missing else ""
            st.success(text.markdown(f"The recipe's choices are filled in.{still}"))
        if draft.inputs != Inputs():
            st.button(
                "Forget my files and start again", type="tertiary", on_click=_forget, args=(draft,)
            )


def _use_survey(draft: Draft, survey: Table) -> None:
    draft.attach(survey=survey)
    if draft.recipe.question.column is None:
        weights = next(filter(None, map(survey.find, _WEIGHT_NAMES)), None)
        if weights and survey.is_numeric(weights):
            draft.choose(weights=weights, weights_in_model=False)


def _use_recipe(draft: Draft, recipe: Recipe) -> None:
    """Only ready data sets are opened by name: a page never reads a path that a recipe gives."""
    files = recipe.files
    if files.population and files.population in READY_POPULATIONS:
        draft.attach(population=ready_population(controls.load_dataset(files.population)))
    ready = [
        ready_areas(controls.load_dataset(name)) for name in files.areas if name in READY_AREAS
    ]
    uploaded = [table for table in draft.inputs.areas if table.name not in READY_AREAS]
    draft.attach(areas=(*uploaded, *ready))
    draft.recipe = recipe
    url.write("engine", None if recipe.engine == "fast" else recipe.engine)


def _use_example(draft: Draft) -> None:
    files = RECIPE.files
    survey, population, areas = (
        open_table(name, example_files()[name])
        for name in map(str, (files.survey, files.population, *files.areas))
    )
    _forget(draft)
    draft.attach(survey=survey, population=population, areas=(areas,))
    draft.recipe, draft.step = RECIPE.changed(files={}), "Results"


def _forget(draft: Draft) -> None:
    vars(draft).update(vars(Draft(edition=draft.edition + 1)))


def _example_zip() -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in example_files().items():
            archive.writestr(name, content)
    return buffer.getvalue()
