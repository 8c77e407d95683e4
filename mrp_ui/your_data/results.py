"""Step 6: the estimates, the dashboard's usual views of them, and files to take away."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mrp_analysis.analysis import Analysis
from mrp_analysis.poll import Poll
from mrp_analysis.recipe import Files
from mrp_analysis.upload import Upload
from mrp_core.errors import InputError, listed
from mrp_ui import controls, text, url
from mrp_ui.figures.estimates import DIRECT
from mrp_ui.report import summary
from mrp_ui.report.exhibits import overview_exhibits
from mrp_ui.show import number_row, set_subject, show_figure, show_number
from mrp_ui.snippets import add_code, recipe_code, reproduced
from mrp_ui.units import MEASURED, units_of
from mrp_ui.views.estimates import choose_answers, show_downloads, show_view
from mrp_ui.views.groups import choose_groups, show_groups
from mrp_ui.views.model import area_of, show_model
from mrp_ui.views.trends import show_trends
from mrp_ui.your_data.decisions import show_error
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.fitted import fit_draft
from mrp_ui.your_data.known import choose_allowance
from mrp_ui.your_data.outlines import choose_outlines
from mrp_ui.your_data.seats import show_seats
from mrp_ui.your_data.widgets import column_titles

VIEWS = {
    "seats": "Seats",
    "map": "Estimates",
    "trends": "Trends",
    "groups": "By group",
    "model": "Model checks",
    "trust": "How far can I trust this?",
    "table": "Table",
    "methods": "Methods",
}
_EXACT = 1e-4  # a calibrated estimate varies by rounding alone
_MOST_HEADLINES = 6
# Without one of these the fit could succeed, and quietly be another analysis.
_AWAITED = {  # role -> what the recipe does with it, and the step where it is opened
    "margins": ("has margins in", "Population"),
    "areas": ("has area predictors in", "Population"),
    "totals": ("calibrates to", "Model"),
    "standing": ("has its candidates in", "Model"),
    "neighbours": ("has its neighbours in", "Model"),
}


def show(draft: Draft) -> None:
    draft.require_first_steps()
    _require_files(draft)
    heading = st.container(horizontal=True, vertical_alignment="center")
    above = st.container()
    tabs = st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"
    )
    views = tabs.container(width="content")
    with tabs:
        draft.choose(engine=controls.choose_engine())
    result = fit_draft(draft)
    name = "poll" if isinstance(result, Poll) else "analysis"
    with reproduced(f"{name} = mrp.run_recipe({recipe_code(result.recipe)})"):
        with above:
            analysis = _choose_question(draft, result) if isinstance(result, Poll) else result
        _offer(draft, result, analysis)
        heading.subheader(
            text.markdown(summary.title(analysis or result)), anchor=False, width="stretch"
        )
        set_subject(data=draft.survey().name)
        answers = _show_analysis(draft, analysis, views) if analysis else []
        if analysis is None and isinstance(result, Poll):
            _show_overview(result)
        with heading:
            if isinstance(result, Poll):
                set_subject(question=summary.title(result), answers="", model="")
            show_downloads(result, answers if result is analysis else ())
    st.caption(
        "To try other questions and models, choose your survey in the Data set menu of Explore, "
        "Groups or Model. Nobody else sees it there."
    )
    st.page_link(
        "pages/explore.py", label="Open it on Explore →", query_params={"dataset": controls.UPLOAD}
    )


def _require_files(draft: Draft) -> None:
    files = draft.recipe.files
    for role, (verb, step) in _AWAITED.items():
        if lacking := draft.inputs.lacking(Files(**{role: getattr(files, role)})):
            go_on = partial(draft.choose, files=files.changed(**{role: getattr(Files(), role)}))
            st.button("Go on without it", on_click=go_on)
            raise InputError(f"The recipe {verb} {', '.join(lacking)}: open it under {step}.")


def _offer(draft: Draft, result: Analysis | Poll, shown: Analysis | None) -> None:
    """Put the survey in the other pages' menu of data sets, with the question on screen first."""
    make = partial(Upload, draft.inputs, draft.recipe_in_force(), result, shown)
    controls.offer_upload(draft.latest("upload", (result, shown), make))


def _choose_question(draft: Draft, poll: Poll) -> Analysis | None:
    """None is the overview. Questions that failed are named above either."""
    if poll.failures:
        with st.expander(text.markdown(f"⚠ Not fitted: {listed(poll.failures, 8)}")):
            for error in {str(error): error for error in poll.failures.values()}.values():
                names = [name for name, each in poll.failures.items() if str(each) == str(error)]
                show_error(draft, InputError(f"{listed(names, 40)}: {error}", *error.remedies))
    titles = column_titles(draft.survey())
    options = {"(all)": "Overview of all the questions"}
    options |= {name: titles[name] for name in poll.analyses}
    name = url.choose(st.selectbox, "Show", "poll_question", options, width=600)
    if name in poll.analyses:
        add_code(f"analysis = poll[{name!r}]")
    return poll.analyses.get(name)


def _show_overview(poll: Poll) -> None:
    for exhibit in overview_exhibits(poll):
        show_figure(*exhibit)
    if len(overview := summary.overview(poll)):
        add_code("overview = poll.overview()")
        shown = overview.rename(columns=text.heading)
        numbers = dict.fromkeys(
            map(text.heading, MEASURED), st.column_config.Column(alignment="right")
        )
        st.dataframe(shown, hide_index=True, height="content", column_config=numbers)
    for note in poll.notes:
        st.caption(text.markdown(note))


def _show_analysis(draft: Draft, analysis: Analysis, tabs: DeltaGenerator) -> list[str]:
    lacks = {"seats": not analysis.recipe.election, "trends": not analysis.period}
    with tabs:
        view = url.view(
            {n: words for n, words in VIEWS.items() if not lacks.get(n)}, "results_view"
        )
    question, answers = summary.title(analysis), summary.yes_answers(analysis)
    set_subject(question=question, answers=answers, model=str(analysis.fit.formula))
    for note in analysis.outlines.notes:
        st.warning(text.markdown(note))
    return _show_view(draft, analysis, view)


def _show_view(draft: Draft, analysis: Analysis, view: str) -> list[str]:
    """Gives the answers that are added up."""
    categories = analysis.fit.categories
    if view == "groups":
        area = area_of(analysis)
        by, answers = choose_groups([g for g in analysis.prepared.groups if g != area], analysis)
        show_groups(analysis, by, answers)
        return answers
    if view == "seats":
        show_seats(analysis)
        with st.expander("Adjust the allowance for polling error"):
            choose_allowance(draft)
        choose_outlines(draft, analysis)
        return []
    if view == "map":
        with number_row():
            _show_numbers(analysis)
        choose_outlines(draft, analysis)
        views = {"map": "Share of an answer", "answers": "All answers and the leader"}
        view = url.view(views, "answers_view") if categories else view
    answers = [] if view in ("model", "methods", "answers") else choose_answers(analysis)
    if view == "model":
        show_model(analysis)
    elif view == "trends":
        show_trends(analysis, answers)
    elif view == "methods":
        st.markdown(text.markdown(summary.methods(analysis)))
        st.markdown("\n".join(f"- {text.markdown(x)}" for x in summary.rows(analysis.prepared)))
    else:
        for each in ("maps", "ranking") if view == "map" else (view,):
            show_view(analysis, each, answers)
    return answers


def _show_numbers(analysis: Analysis) -> None:
    prepared = analysis.prepared
    if prepared.has_sizes:
        overall, units = analysis.table([]), units_of(analysis.estimates)
        add_code("overall = analysis.table([])")
        for _, row in overall.nlargest(_MOST_HEADLINES, "estimate").sort_index().iterrows():
            words = row.get("category", "MRP estimate"), "overall", summary.when(analysis)
            label = text.markdown(", ".join(filter(None, words)))
            hint = "For everyone, with its 90% interval."
            interval = units.span(row["lower"], row["upper"])
            if analysis.prepared.totals and row["sd"] < _EXACT * abs(row["estimate"]):
                hint, interval = "For everyone. It is set by the known totals.", "known"
            show_number(label, units.write(row["estimate"]), hint, interval)
        for column in () if analysis.fit.categories else filter(overall.__contains__, DIRECT):
            hint = "From the survey alone, with no model."
            show_number(DIRECT[column][0], units.write(overall[column].item()), hint)
    add_code("rows_used, rows = len(analysis.prepared.survey), analysis.prepared.rows")
    left_out = "  \n".join(map(text.markdown, summary.rows(prepared)))
    show_number("Rows used", f"{len(prepared.survey):,} of {prepared.rows:,}", left_out)
