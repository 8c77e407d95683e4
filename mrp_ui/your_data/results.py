"""Step 6: the estimates, the dashboard's usual views of them, and files to take away."""

import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_analysis.upload import Upload
from mrp_core.errors import InputError
from mrp_data.files.shapes import OUTLINE_ENDINGS, open_shapes
from mrp_ui import controls, text, url
from mrp_ui.figures.estimates import DIRECT
from mrp_ui.report import summary
from mrp_ui.show import show_numbers
from mrp_ui.views.code import recipe_code, show_code
from mrp_ui.views.estimates import choose_answers, show_downloads, show_view
from mrp_ui.views.groups import choose_groups, show_groups
from mrp_ui.views.model import area_of, show_model
from mrp_ui.your_data.draft import Draft, attachment

VIEWS = {
    "map": "Estimates",
    "groups": "By group",
    "model": "Model checks",
    "trust": "How far can I trust this?",
    "table": "Table",
    "methods": "Methods",
}


def show(draft: Draft) -> None:
    draft.require_question()
    draft.population()
    files = draft.recipe.files
    # Without one of these the fit would succeed, and quietly be another analysis.
    if files.totals and not draft.inputs.totals and not draft.recipe.total:
        st.button(
            "Go on without it", on_click=lambda: draft.choose(files=files.changed(totals=None))
        )
        raise InputError(f"The recipe calibrates to {files.totals}: open it under Model.")
    heading = st.container(horizontal=True, vertical_alignment="center")
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"
    ):
        view = url.view(VIEWS, "results_view")
        draft.choose(engine=controls.choose_engine())
    inputs, recipe = draft.inputs, draft.recipe_in_force()
    with controls.fitting(("results", recipe.to_json(), draft.edition), recipe.engine) as progress:
        upload = draft.latest("upload", (inputs, recipe), lambda: Upload(inputs, recipe, progress))
    controls.offer_upload(upload)
    analysis = upload.analysis

    heading.subheader(text.markdown(summary.title(analysis)), anchor=False, width="stretch")
    with heading:
        show_downloads(analysis)
    outlines, notes = analysis.outlines
    for note in notes:
        st.warning(text.markdown(note))
    if view == "map":
        _show_numbers(analysis)
        _upload_outlines(
            draft, "Map on other outlines" if outlines else "Upload outlines to see a map"
        )
        _show_estimates(analysis)
    elif view == "methods":
        st.markdown(text.markdown(summary.methods(analysis)))
        st.markdown(
            "\n".join(f"- {text.markdown(line)}" for line in summary.rows(analysis.prepared))
        )
    elif view == "groups":
        area = area_of(analysis)
        show_groups(analysis, choose_groups([g for g in analysis.prepared.groups if g != area]))
    elif view == "model":
        show_model(analysis)
    else:
        show_view(analysis, view, choose_answers(analysis.fit.categories))
    show_code(recipe_code(analysis.recipe), "table = analysis.table()")


def _upload_outlines(draft: Draft, title: str) -> None:
    with st.expander(title, expanded=draft.inputs.outlines is not None):
        hint = "GeoJSON, a GeoPackage or a zipped shapefile, in any projection."
        attachment(
            draft, "outlines", "Outlines", read=open_shapes, endings=OUTLINE_ENDINGS, hint=hint
        )


def _show_numbers(analysis: Analysis) -> None:
    prepared, estimates = analysis.prepared, analysis.estimates
    numbers = {}
    if not estimates.categories:
        overall = analysis.table([]).iloc[0]
        interval = (
            f"90% interval: {text.percent(overall['lower'])} to {text.percent(overall['upper'])}."
        )
        numbers["MRP estimate, overall"] = text.percent(overall["estimate"]), interval
        for column in filter(overall.__contains__, DIRECT):
            numbers[DIRECT[column][0]] = (
                text.percent(overall[column]),
                "From the survey alone, with no model.",
            )
    left_out = "  \n".join(map(text.markdown, summary.rows(prepared)))
    show_numbers(
        numbers | {"Rows used": (f"{len(prepared.survey):,} of {prepared.rows:,}", left_out)}
    )


def _show_estimates(analysis: Analysis) -> None:
    views = {"share": "Share of an answer", "answers": "All answers and the leader"}
    if analysis.fit.categories and url.view(views, "answers_view") == "answers":
        show_view(analysis, "answers", [])
        return
    answers = choose_answers(analysis.fit.categories)
    show_view(analysis, "maps", answers)
    show_view(analysis, "ranking", answers)
