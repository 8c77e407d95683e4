"""Whether policy follows opinion: for a bill in the Senate, or for a visitor's own table."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_analysis.policy.responsiveness import responsiveness
from mrp_data.files.table import Table
from mrp_ui import text, url
from mrp_ui.cache import SharedCache
from mrp_ui.figures.policy import defiance_map, rival_slopes, votes_against_opinion
from mrp_ui.show import number_row, show_figure, show_number, show_table
from mrp_ui.snippets import add_code, combined
from mrp_ui.units import MEASURED, NUMBER, SHARE, Units, units_of
from mrp_ui.views.estimates import outlines_of, share_of

_RESULTS = SharedCache(32)


@dataclass(frozen=True)
class Policies:
    """A table, and which of its columns to use. The names are those of `mrp.responsiveness`."""

    outcome: str
    trials: str | None
    controls: tuple[str, ...]
    table: Table | None = None
    """A visitor's own, or None for the Senate's votes."""


def show_policy(
    analysis: Analysis, answers: Sequence[str], policies: Policies, votes: pd.DataFrame | Table
) -> None:
    columns = (policies.outcome, policies.trials, list(policies.controls))
    estimates = share_of(analysis.estimates, answers)

    def compute() -> tuple:
        result = responsiveness(estimates, votes, *columns)
        return result, result.compare(analysis.table(answers=answers))

    with st.spinner("Fitting the joint model"):
        result, slopes = _RESULTS.get((analysis, policies, *answers), compute)
    add_code(
        f"estimates = analysis.estimates{combined(answers)}",
        f"result = mrp.responsiveness(estimates, votes, {', '.join(map(repr, columns))})",
        "terms, areas = result.table(), result.areas()",
        f"slopes = result.compare(analysis.table(answers={list(answers)!r}))",
    )
    terms = result.table()
    with number_row():
        _show_headlines(terms.set_index("term"), slopes.set_index("method"), result.slope_units)
    st.markdown(text.markdown(result.verdict))

    senators = None
    if isinstance(votes, pd.DataFrame):
        senators = votes.rename(columns={policies.outcome: "policy"})
        senators = senators[["senator", "state", "party", "policy"]].dropna()
    outlines, views = outlines_of(analysis), {"slopes": "Slopes"}
    if outlines and "congruence" in result.draws:
        views["map"] = "Who defied the majority"
    view = url.view(views | {"table": "Tables"}, "policy_view")
    if view == "slopes":
        left, right = st.columns([4, 3], gap="medium")
        with left:
            show_figure(*votes_against_opinion(result, senators))
        with right:
            show_figure(*rival_slopes(result, slopes))
    elif view == "map" and outlines:
        show_figure(*defiance_map(result, outlines, None if senators is None else _said(senators)))
    else:
        show_table(terms, "terms", units=Units("term", digits=3))
        shares = ("policy", "congruence") if "congruence" in result.draws else ()
        show_table(result.areas(), "by area", (*MEASURED, *shares), units=units_of(estimates))
    if senators is None and result.notes:
        st.caption(text.markdown(" ".join(result.notes)))
    elif senators is not None:
        st.caption(f"{len(senators)} senators voted.")


def _show_headlines(terms: pd.DataFrame, slopes: pd.DataFrame, slope_units: str) -> None:
    def show(label: str, row: pd.Series, units: Units, hint: str) -> None:
        hint += " Below it is its 90% interval."
        interval = units.span(row["lower"], row["upper"])
        show_number(label, units.write(row["estimate"]), hint, interval)

    show("Slope", slopes.loc["joint"], NUMBER, f"The {slope_units}, by the joint model.")
    if "truth" in slopes.index:
        hint = "The ordinary regression on the whole survey's state means, which a sample lacks."
        show("Slope from true opinion", slopes.loc["truth"], NUMBER, hint)
    if "congruence" in terms.index:
        hint = "The share of votes that are on the side of their area's majority."
        show("Congruence", terms.loc["congruence"], SHARE, hint)


def _said(senators: pd.DataFrame) -> pd.Series:
    votes = senators["senator"] + senators["policy"].map({1: " yea", 0: " nay"})
    return votes.groupby(senators["state"]).agg(", ".join)
