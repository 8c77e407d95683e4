"""A trial beside its truth: metrics, maps on one scale, and errors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from mrp_analysis.trial import Trial
from mrp_data.geography.outlines import Outlines
from mrp_ui import text
from mrp_ui.figures import scales
from mrp_ui.figures.estimates import estimate_map, width_map
from mrp_ui.figures.maps import Panel, area_map, stacked_maps
from mrp_ui.figures.scales import Scale
from mrp_ui.figures.scatters import against_truth
from mrp_ui.show import number_row, show_figure, show_number
from mrp_ui.snippets import add_code
from mrp_ui.units import POINTS, RATIO, SHARE, Units

_WHOLE_PERCENT = replace(SHARE, digits=0)
METRICS = {
    "mean_error": ("Mean error", POINTS, "The average distance of a state from its truth."),
    "median_error": ("Median error", POINTS, "Half the states are closer than this."),
    "raw_error": (
        "Error of raw means",
        POINTS,
        "The mean error with no model: each state's own respondents, where it has any.",
    ),
    "correlation": (
        "Correlation",
        RATIO,
        "Between the estimates and the truth: 1 means that they rise and fall in step.",
    ),
    "shrinkage": (
        "Shrinkage",
        RATIO,
        "The SD of the estimates over the SD of the truth. Below 1, states look too much alike.",
    ),
    "congruence": (
        "Right side of 50%",
        _WHOLE_PERCENT,
        "The share of states whose majority is called correctly, also known as congruence.",
    ),
    "coverage": (
        "Coverage",
        _WHOLE_PERCENT,
        "The share of 90% intervals that hold the truth. It should be near 90% on average.",
    ),
}


def show_metrics(
    metrics: Mapping[str, float], *names: str, beside: pd.Series | None = None, note: str = "{}"
) -> None:
    """Metrics under the names, formats and hints that they have on every page.

    Under each goes its value in `beside`, written into the `note`.
    """
    for name in names:
        title, units, hint = METRICS[name]
        under = "" if beside is None else note.format(units.write(beside[name]))
        show_number(title, units.write(metrics[name]), hint, under)


def show_score(trial: Trial, answers: Sequence[str]) -> None:
    """For a yes/no question, or for the total of the chosen answers."""
    add_code(
        f"metrics = analysis.score({list(answers)!r})" if answers else "metrics = analysis.metrics"
    )
    with number_row():
        show_metrics(trial.score(answers) if answers else trial.metrics, *METRICS)
    if trial.period:
        st.caption(f"These are over every state and {trial.period}.")


def show_maps(
    table: pd.DataFrame, area: str, outlines: Outlines, units: Units, scale: Scale | None = None
) -> None:
    """The estimate and, if there is a truth, that and the raw mean."""
    # Raw means run from 0 to 100%, and would leave the other two maps one colour.
    scale = scale or scales.estimate_scale(table.filter(["estimate", "truth"]), units=units)
    estimate = estimate_map(table, area, outlines, units, scale)
    if "truth" not in table:
        show_figure(*estimate)
        return
    large, small = st.columns([8, 5], gap="medium")
    with large:
        show_figure(*estimate)
    with small:
        by_area = table.set_index(area)
        panels = [
            Panel(by_area["raw"], _respondents(by_area), "Raw mean"),
            Panel(by_area["truth"], title="Truth"),
        ]
        show_figure(
            stacked_maps(outlines, panels, scale, height=400),
            "For comparison",
            "The sample alone, and the whole survey.",
            table[[area, "raw", "respondents", "truth"]],
        )


def _respondents(table: pd.DataFrame) -> pd.Series:
    return table["respondents"].map(lambda number: text.count(number, "respondent"))


def show_errors(table: pd.DataFrame, outlines: Outlines) -> None:
    """Estimates against the truth, and maps of the error and the interval's width."""
    table = table.assign(error=table["estimate"] - table["truth"])
    add_code('errors, widths = table["estimate"] - table["truth"], table["upper"] - table["lower"]')
    by_state = table.set_index("state")
    notes = _respondents(by_state)
    large, small = st.columns([8, 5], gap="medium")
    with large:
        show_figure(
            against_truth(table, intervals=True, height=460),
            "Estimate against truth",
            "A state on the dashed line is exactly right; strokes are 90% intervals, and a hollow "
            "dot is a state with no respondents.",
            table,
        )
    with small:
        errors = by_state["error"]
        show_figure(
            area_map(outlines, errors, scales.error_scale(errors), notes=notes, height=220),
            "Error, points",
            "Purple states are estimated too high, orange too low.",
            table[["state", "error"]],
        )
        show_figure(*width_map(table, "state", outlines, height=220))
