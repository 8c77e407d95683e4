"""Step 6: the estimates, the dashboard's usual views of them, and files to take away."""

from functools import partial

import pandas as pd
import streamlit as st

from mrp_analysis.analysis import Analysis, analyse
from mrp_core.errors import InputError
from mrp_data.geography.outlines import Outlines
from mrp_data.matching.outlines import OUTLINE_ENDINGS, open_shapes
from mrp_ui import controls, text, url
from mrp_ui.export import table_bytes
from mrp_ui.page import input_errors
from mrp_ui.report import summary
from mrp_ui.report.deliver import result_bytes
from mrp_ui.report.document import DIRECT
from mrp_ui.show import show_numbers, show_table
from mrp_ui.views.code import show_code
from mrp_ui.views.estimates import choose_answers, share_of, show_estimates
from mrp_ui.views.groups import show_groups
from mrp_ui.views.model import show_formula, show_model
from mrp_ui.views.trust import show_trust
from mrp_ui.your_data.draft import Draft, attachment

VIEWS = {
    "map": "Estimates",
    "groups": "By group",
    "model": "Model checks",
    "trust": "How far can I trust this?",
    "table": "Table",
    "methods": "Methods",
}
_CODE = """import mrp_core as mrp

analysis = mrp.run_recipe("recipe.json")  # from Other files, saved beside your data
table = analysis.table()"""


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
        view = url.view(VIEWS, "own_view")
        draft.choose(engine=controls.choose_engine())
    inputs, recipe = draft.inputs, draft.recipe_in_force()
    with controls.fitting(("own", recipe.to_json(), draft.edition), recipe.engine) as progress:
        analysis = draft.latest(
            "analysis", (inputs, recipe), lambda: analyse(inputs, recipe, progress)
        )

    heading.subheader(text.markdown(summary.title(analysis)), anchor=False, width="stretch")
    outlines = None
    with input_errors():
        outlines = analysis.outlines[0]
        for note in analysis.outlines[1]:
            st.warning(text.markdown(note))
        with heading:
            _downloads(analysis)
    area, groups = _area_and_groups(analysis)
    on_map = outlines if list(analysis.estimates.by) == [analysis.prepared.area] else None
    table = draft.latest("table", analysis, analysis.table)
    if view == "map":
        _show_numbers(analysis)
        if outlines is None:
            _own_outlines(draft, "Upload outlines to see a map")
        _show_estimates(analysis, table, on_map)
        if outlines is not None:
            _own_outlines(draft, "Map on other outlines")
    elif view == "table":
        show_table(table, "estimates", ("estimate", "sd", "lower", "upper", *DIRECT))
    elif view == "methods":
        st.markdown(text.markdown(summary.methods(analysis)))
        st.markdown(
            "\n".join(f"- {text.markdown(line)}" for line in summary.rows(analysis.prepared))
        )
    elif area is None:
        st.info("This needs a model with areas or groups.")
    elif view == "groups":
        show_groups(analysis.poststratify, groups, area, outlines)
    elif view == "model":
        _show_model(analysis, area, groups)
    else:
        estimates = analysis.estimates
        show_trust(share_of(estimates, choose_answers(estimates.categories)), on_map)
    show_code(_CODE)


def _area_and_groups(analysis: Analysis) -> tuple[str | None, list[str]]:
    prepared = analysis.prepared
    area = prepared.area or next(iter(prepared.groups), None)
    return area, [name for name in prepared.groups if name != area]


def _downloads(analysis: Analysis) -> None:
    """Each file is built only when its button is clicked."""
    button = partial(st.download_button, on_click="ignore")
    report = partial(result_bytes, analysis, ".html")
    button("Download the report", report, "report.html", type="primary")
    with st.popover("Other files"):
        button("Estimates (CSV)", partial(result_bytes, analysis, ".csv"), "estimates.csv")
        button("Estimates (Excel)", partial(result_bytes, analysis, ".xlsx"), "estimates.xlsx")
        button("Draws (CSV)", lambda: table_bytes(analysis.draws(), ".csv"), "draws.csv")
        button("Recipe", analysis.recipe.to_json, "recipe.json")
        st.caption("The recipe holds your choices, to repeat them on the next wave.")


def _own_outlines(draft: Draft, title: str) -> None:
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


def _show_estimates(analysis: Analysis, table: pd.DataFrame, outlines: Outlines | None) -> None:
    estimates, marks = analysis.estimates, None
    if len(estimates.by) == 1:
        table = table.set_index([*estimates.by, *["category"] * bool(estimates.categories)])
        marks = {name: table[column] for column, (name, _) in DIRECT.items() if column in table}
    show_estimates(estimates, outlines, marks, ordered=analysis.fits[-1].family == "ordered")


def _show_model(analysis: Analysis, area: str, groups: list[str]) -> None:
    fit = analysis.fits[-1]
    if analysis.recipe.chain:
        fit = analysis.fits[
            url.choose(
                st.selectbox,
                "Step of the chain",
                "link",
                dict(enumerate(summary.LINKS)),
                2,
                width=300,
            )
        ]
    show_formula(fit)
    modelled = [name for name in (area, *groups) if name in fit.formula.columns]
    show_model(fit, (modelled or [area])[0], modelled[1:], analysis.prepared.areas)
