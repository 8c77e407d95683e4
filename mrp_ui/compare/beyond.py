"""Views that go beyond the paper: coverage, expected error, measures of fit, and groups."""

import pandas as pd
import streamlit as st

from mrp_analysis.study import comparison
from mrp_analysis.study.design import YARDSTICKS
from mrp_analysis.study.fit_measures import rank_fit_measures
from mrp_analysis.study.results import GROUP_ERROR, succeeded
from mrp_analysis.study.scoring import SMALLEST_GROUP
from mrp_ui import text, url
from mrp_ui.compare.variants import at_one_size, title_of, titled
from mrp_ui.figures.comparison import expected_against_realised, variant_colours
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.show import show_figure, show_numbers

_NEEDS_INTERVALS = "This study has no intervals. Tick Intervals and run it again."


def _with_intervals(runs: pd.DataFrame) -> pd.DataFrame:
    needed = ["coverage", "expected_error", "truth_noise"]
    return succeeded(runs).dropna(subset=needed) if {*needed} <= {*runs} else runs[:0]


def show_coverage(runs: pd.DataFrame) -> None:
    runs = _with_intervals(runs)
    if runs.empty:
        st.info(_NEEDS_INTERVALS)
        return
    with st.container(horizontal=True):
        variants = {name: title_of(name) for name in runs["variant"].unique()}
        variant = url.choose(st.selectbox, "Variant", "of", variants, "recommended", width=380)
        runs = at_one_size(runs)
    chosen = runs[runs["variant"] == variant]
    mean = chosen[["coverage", "expected_error", "mean_error", "truth_noise"]].mean()
    show_numbers(
        {
            "Coverage": (text.percent(mean["coverage"]), "90% intervals that hold the truth."),
            "Expected error": (
                text.points(mean["expected_error"]),
                "Worked out without the truth.",
            ),
            "Realised error": (text.points(mean["mean_error"]), "Measured against the truth."),
            "Noise in the truth": (
                text.points(mean["truth_noise"]),
                "The truth is itself the mean of a few hundred people in most states. A model that "
                "knew each state's expected share exactly would still have this error.",
            ),
        }
    )
    coverage = comparison.summarise(runs, "coverage")
    errors = chosen.groupby(["question", "size"])[["expected_error", "mean_error"]].mean()
    left, right = st.columns(2, gap="medium")
    with left:
        show_figure(
            dot_plot(titled(coverage), "title", title="Coverage", reference=0.9),
            "Do 90% intervals cover the truth?",
            "Honest intervals sit on the dashed line; those to its left are too narrow.",
            coverage,
        )
    with right:
        show_figure(
            expected_against_realised(errors.reset_index()),
            "Is the expected error right?",
            "A dot a question. Above the dashed line, the error was larger than expected.",
            errors.reset_index(),
        )


def show_fit_measures(runs: pd.DataFrame) -> None:
    runs = _with_intervals(runs)
    ranked = rank_fit_measures(at_one_size(runs)) if len(runs) else runs
    if ranked.empty:
        st.info(_NEEDS_INTERVALS if runs.empty else "There are too few runs to rank measures.")
        return
    questions = {
        "across": ("Which measures foretell the error?", "over all runs"),
        "within": ("Which pick the better model?", "among variants on one sample"),
    }
    for column, (kind, (title, where)) in zip(
        st.columns(2, gap="medium"), questions.items(), strict=True
    ):
        names = {kind: "estimate", f"{kind}_lower": "lower", f"{kind}_upper": "upper"}
        table = ranked.rename(columns=names).sort_values("estimate", key=abs, ascending=False)
        with column:
            show_figure(
                dot_plot(table, "title", title="Rank correlation", kind="number", reference=0),
                title,
                f"Correlation with mean error {where}. Far from zero is useful.",
                ranked,
            )


def show_groups(runs: pd.DataFrame) -> None:
    if not any(column.startswith(GROUP_ERROR) for column in runs):
        st.info("This study has no groups. Choose Groups within states and run it again.")
        return
    errors = comparison.group_errors(at_one_size(runs))
    variants = {name: title_of(name) for name in errors["variant"].unique()}
    usual = ["baseline", "recommended", "state_race+pres_vote", YARDSTICKS[0]]
    chosen = url.choose_many(st.multiselect, "Variants", "grouped", variants, usual)
    shown = titled(errors[errors["variant"].isin(chosen)])
    if shown.empty:
        st.info(f"Choose a variant. Groups need {SMALLEST_GROUP} people in a state to be scored.")
        return
    show_figure(
        dot_plot(
            shown,
            "group",
            series="title",
            colours=variant_colours(shown["title"]),
            title="Mean error, points",
            kind="points",
        ),
        "Error for groups within states",
        f"Over the states where the group has at least {SMALLEST_GROUP} people. Left is better.",
        errors,
    )
