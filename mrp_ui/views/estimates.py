"""The views of an analysis's estimates, whether or not it knows the truth."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_analysis.modelling.estimates import Estimates
from mrp_analysis.poll import Poll
from mrp_analysis.trial import Trial
from mrp_data.geography.outlines import Outlines
from mrp_ui import text, url
from mrp_ui.export import table_bytes
from mrp_ui.figures.estimates import every_answer, ranking
from mrp_ui.figures.seats import winner_maps
from mrp_ui.report import summary
from mrp_ui.report.deliver import result_bytes
from mrp_ui.saved import Subject
from mrp_ui.show import download, in_columns, page_subject, set_subject, show_figure, show_table
from mrp_ui.snippets import add_code, answers_code, combined
from mrp_ui.units import units_of
from mrp_ui.views import truth
from mrp_ui.views.model import show_formula
from mrp_ui.views.trust import show_overturn, show_trust


def choose_answers(analysis: Analysis) -> list[str]:
    """The answers whose shares to add up: one alone, a cumulative share, or any other set."""
    if not (categories := analysis.fit.categories):
        return []
    # An election's last party may be its smallest, so it opens on the largest.
    largest = analysis.estimates.means.sum(axis=0).argmax()
    first = categories[largest if analysis.recipe.election else -1]
    chosen = url.choose_many(
        st.multiselect,
        "Answers to add up",
        "answers",
        categories,
        default=[first],
        placeholder=f"{first}, until you choose",
        select_all=False,
        help="Choose one answer for its share, or several for a total such as agree or "
        "strongly agree.",
    )
    chosen = chosen or [first]
    set_subject(answers=" + ".join(chosen))
    return chosen


def share_of(estimates: Estimates, answers: Sequence) -> Estimates:
    return estimates.combine(answers) if answers else estimates


def outlines_of(analysis: Analysis) -> Outlines | None:
    """The outlines on which its estimates can be drawn, if they are for areas."""
    return (
        analysis.outlines.outlines
        if summary.groups_of(analysis) == [analysis.prepared.area]
        else None
    )


def say_when(analysis: Analysis) -> None:
    """Name the one period that a view is of, if the analysis has several."""
    if when := summary.when(analysis):
        st.caption(text.markdown(f"Estimates are for {when}. Trends has the others."))
        set_subject(period=when)


def views_of(analysis: Analysis) -> dict[str, str]:
    views = {"maps": "Maps"} if outlines_of(analysis) else {}
    views |= {"errors": "Errors"} if isinstance(analysis, Trial) else {}
    views |= {"ranking": "Ranking"} | (
        {"answers": "All answers"} if analysis.fit.categories else {}
    )
    return views | {"trust": "How far can I trust this?", "formula": "Formula", "table": "Table"}


def show_view(analysis: Analysis, view: str, answers: Sequence[str]) -> None:
    """One of `views_of`, for a yes/no question, a mean or the total of some answers."""
    by = list(analysis.estimates.by) if view == "table" else summary.groups_of(analysis)
    table, family = analysis.table(by, answers=answers), analysis.fit.model.family
    outlines, units = outlines_of(analysis), units_of(analysis.estimates)
    add_code(f"table = analysis.table({by!r}{answers_code(answers)})")
    if view not in ("table", "formula"):
        say_when(analysis)
    if view in ("answers", "trust"):
        add_code(f"whole = analysis.poststratify({by!r})")
        whole = analysis.poststratify(by)
    match view:
        case "maps" if outlines:
            truth.show_maps(table, by[0], outlines, units)
        case "errors" if outlines:
            truth.show_errors(table, outlines)
        case "ranking":
            show_figure(*ranking(table, by, units))
        case "answers":
            set_subject(answers="")
            add_code(f"every_answer, leaders = analysis.table({by!r}), whole.leaders()")
            if outlines:
                names = list(whole.categories)
                maps = winner_maps(whole.leaders(), names, outlines, ordered=family.is_ordered)
                for column, exhibit in in_columns(maps):
                    with column:
                        show_figure(*exhibit)
            show_figure(*every_answer(analysis.table(by), by, ordered=family.is_ordered))
        case "trust":
            add_code(f"estimates = whole{combined(answers)}")
            show_trust(estimates := share_of(whole, answers), outlines)
            # On a scale the call is a majority; among choices it is the one that leads.
            show_overturn(*((estimates, "estimates") if family.is_ordered else (whole, "whole")))
        case "formula":
            show_formula(analysis.fit)
            st.page_link("pages/model.py", label="See the fitted model →")
        case "table":
            show_table(table, "estimates", units=units)
            if answers:
                set_subject(answers="")
                add_code("every_answer = analysis.table()")
                st.markdown("**Every answer**")
                show_table(analysis.table(), "every-answer")


def show_downloads(analysis: Analysis | Poll, answers: Sequence[str]) -> None:
    whole = replace(page_subject(), period="", answers=summary.yes_answers(analysis))
    added_up = replace(whole, answers=" + ".join(answers)) if answers else whole

    def result(label: str, name: str, subject: Subject, **style: Any) -> None:
        build = partial(result_bytes, analysis, Path(name).suffix, answers)
        download(label, build, name, subject, **style)

    result("Download the report", "report.html", added_up, type="primary")
    with st.popover("Other files"):
        result("Estimates (Excel)", "estimates.xlsx", added_up)
        result("Figures for slides (PNG)", "figures.zip", added_up)
        result("Estimates (CSV)", "estimates.csv", whole)
        if isinstance(analysis, Analysis):
            download(
                "Draws (CSV)", lambda: table_bytes(analysis.draws(), ".csv"), "draws.csv", whole
            )
        if not isinstance(analysis, Trial):
            st.download_button("Recipe", analysis.recipe.to_json, "recipe.json", on_click="ignore")
            st.caption("The recipe holds your choices, to repeat them on the next wave.")
