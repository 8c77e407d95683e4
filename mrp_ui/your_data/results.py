"""Step 6: the estimates, the dashboard's usual views of them, and files to take away."""

import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_analysis.upload import Upload
from mrp_core.errors import InputError
from mrp_ui import controls, text, url
from mrp_ui.figures.estimates import DIRECT
from mrp_ui.report import summary
from mrp_ui.show import set_subject, show_numbers
from mrp_ui.snippets import add_code, recipe_code, reproduced
from mrp_ui.views.estimates import choose_answers, show_downloads, show_view
from mrp_ui.views.groups import choose_groups, show_groups
from mrp_ui.views.model import area_of, show_model
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.outlines import choose_outlines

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
    set_subject(
        question=summary.title(analysis), model=str(analysis.recipe.formula), data=upload.name
    )
    set_subject(answers=summary.yes_answers(analysis))
    for note in analysis.outlines.notes:
        st.warning(text.markdown(note))
    with reproduced(f"analysis = mrp.run_recipe({recipe_code(analysis.recipe)})"):
        answers = _show_view(draft, analysis, view)
        with heading:
            show_downloads(analysis, answers)
    st.caption(
        "To try other questions and models, choose your survey in the Data set menu of Explore, "
        "Groups or Model. Nobody else sees it there."
    )
    st.page_link(
        "pages/explore.py", label="Open it on Explore →", query_params={"dataset": controls.UPLOAD}
    )


def _show_view(draft: Draft, analysis: Analysis, view: str) -> list[str]:
    """Gives the answers that are added up."""
    categories = analysis.fit.categories
    if view == "groups":
        area = area_of(analysis)
        by, answers = choose_groups([g for g in analysis.prepared.groups if g != area], categories)
        show_groups(analysis, by, answers)
        return answers
    if view == "map":
        _show_numbers(analysis)
        choose_outlines(draft, analysis)
        views = {"map": "Share of an answer", "answers": "All answers and the leader"}
        view = url.view(views, "answers_view") if categories else view
    answers = [] if view in ("model", "methods", "answers") else choose_answers(categories)
    if view == "model":
        show_model(analysis)
    elif view == "methods":
        st.markdown(text.markdown(summary.methods(analysis)))
        st.markdown("\n".join(f"- {text.markdown(x)}" for x in summary.rows(analysis.prepared)))
    else:
        for each in ("maps", "ranking") if view == "map" else (view,):
            show_view(analysis, each, answers)
    return answers


def _show_numbers(analysis: Analysis) -> None:
    prepared, numbers = analysis.prepared, {}
    if prepared.has_sizes and not analysis.fit.categories:
        overall = analysis.table([]).iloc[0].map(text.percent)
        add_code("overall = analysis.table([])")
        interval = f"90% interval: {overall['lower']} to {overall['upper']}."
        numbers["MRP estimate, overall"] = overall["estimate"], interval
        for column in filter(overall.__contains__, DIRECT):
            numbers[DIRECT[column][0]] = overall[column], "From the survey alone, with no model."
    add_code("rows_used, rows = len(analysis.prepared.survey), analysis.prepared.rows")
    left_out = "  \n".join(map(text.markdown, summary.rows(prepared)))
    numbers["Rows used"] = f"{len(prepared.survey):,} of {prepared.rows:,}", left_out
    show_numbers(numbers)
