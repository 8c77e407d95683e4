"""Views of a study with intervals: coverage, expected error, and measures of fit."""

import pandas as pd
import streamlit as st

from mrp_analysis.study import comparison
from mrp_analysis.study.fit_measures import rank_fit_measures
from mrp_analysis.study.results import succeeded
from mrp_ui import url
from mrp_ui.compare.shown import ShownStudy
from mrp_ui.compare.variants import at_one_size, titled
from mrp_ui.figures.comparison import expected_against_realised
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.show import in_columns, number_row, set_subject, show_figure, show_number
from mrp_ui.titles import short_title
from mrp_ui.units import NUMBER, POINTS, SHARE

_NEEDS_INTERVALS = "This study has no intervals. Tick Intervals and run it again."
_HEADLINES = {
    "coverage": ("Coverage", SHARE, "90% intervals that hold the truth."),
    "expected_error": ("Expected error", POINTS, "Worked out without the truth."),
    "mean_error": ("Realised error", POINTS, "Measured against the truth."),
    "truth_noise": (
        "Noise in the truth",
        POINTS,
        "The truth is itself the mean of a few hundred people in most states. A model that knew "
        "each state's expected share exactly would still have this error.",
    ),
}


def _with_intervals(runs: pd.DataFrame) -> pd.DataFrame:
    needed = ["coverage", "expected_error", "truth_noise"]
    return succeeded(runs).dropna(subset=needed) if {*needed} <= {*runs} else runs[:0]


def show_coverage(study: ShownStudy) -> None:
    runs = _with_intervals(study.runs)
    if runs.empty:
        st.info(_NEEDS_INTERVALS)
        return
    with st.container(horizontal=True):
        variants = {name: short_title(name) for name in runs["variant"].unique()}
        variant = url.choose(st.selectbox, "Variant", "of", variants, "recommended", width=380)
        runs = at_one_size(study, runs)
    chosen = runs[runs["variant"] == variant]
    with number_row():
        for column, (label, units, hint) in _HEADLINES.items():
            show_number(label, units.write(chosen[column].mean()), hint)
    coverage = comparison.summarise(runs, "coverage")
    by_question = chosen.groupby(["question", "size"], as_index=False)
    errors = by_question[["expected_error", "mean_error"]].mean()
    left, right = st.columns(2, gap="medium")
    with left:
        show_figure(
            dot_plot(titled(coverage), "title", title="Coverage", reference=0.9),
            "Do 90% intervals cover the truth?",
            "Honest intervals sit on the dashed line; those to its left are too narrow.",
            coverage,
        )
    with right:
        set_subject(model=variants[variant])
        show_figure(
            expected_against_realised(errors.assign(question=errors["question"].map(study.asked))),
            "Is the expected error right?",
            "A dot a question. Above the dashed line, the error was larger than expected.",
            errors,
        )


def show_fit_measures(study: ShownStudy) -> None:
    runs = _with_intervals(study.runs)
    ranked = rank_fit_measures(at_one_size(study, runs)) if len(runs) else runs
    if ranked.empty:
        st.info(_NEEDS_INTERVALS if runs.empty else "There are too few runs to rank measures.")
        return
    questions = {
        "across": ("Which measures foretell the error?", "over all runs"),
        "within": ("Which pick the better model?", "among variants on one sample"),
    }
    for column, (kind, (title, where)) in in_columns(questions.items()):
        names = {kind: "estimate", f"{kind}_lower": "lower", f"{kind}_upper": "upper"}
        table = ranked.rename(columns=names).sort_values("estimate", key=abs, ascending=False)
        with column:
            show_figure(
                dot_plot(table, "title", title="Rank correlation", units=NUMBER, reference=0),
                title,
                f"Correlation with mean error {where}. Far from zero is useful.",
                ranked,
            )
