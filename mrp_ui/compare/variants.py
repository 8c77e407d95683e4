"""Views that set variants against each other: ranked, by sample size, and for groups."""

import pandas as pd
import streamlit as st

from mrp_analysis.study import comparison
from mrp_analysis.study.claims import PAPER_SIZE
from mrp_analysis.study.design import YARDSTICKS
from mrp_analysis.study.results import GROUP_ERROR, succeeded
from mrp_analysis.study.scoring import SMALLEST_GROUP
from mrp_core.model.variants import split_variant
from mrp_ui import url
from mrp_ui.compare.shown import ShownStudy
from mrp_ui.figures.comparison import by_size, gain_grid, helps_and_hurts, variant_colours
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.show import in_columns, set_subject, show_figure
from mrp_ui.titles import short_title
from mrp_ui.units import POINTS, RATIO, SHARE

# Each metric that a view or a claim compares, with its title and the units of a difference.
METRICS = {
    "mean_error": ("Mean error", POINTS),
    "median_error": ("Median error", POINTS),
    "correlation": ("Correlation", RATIO),
    "congruence": ("Congruence", POINTS),
    "incongruence": ("Incongruence", POINTS),
    "shrinkage": ("Shrinkage", RATIO),
    "state_sd": ("State SD", RATIO),
    "width": ("Interval width", POINTS),
}
# Those that rank variants: what the menu adds to the title, and which way is better.
_RANKED_BY = {
    "mean_error": ("", "Left is better"),
    "median_error": ("", "Left is better"),
    "correlation": ("", "Right is better"),
    "congruence": (" (states on the right side of 50%)", "Right is better"),
    "incongruence": (" (how far on the wrong side)", "Left is better"),
    "shrinkage": (" (spread of estimates over true spread)", "Right is less shrunk"),
}
_MOST_LINES = 6
_RANKINGS = {
    "difference": "Difference from the baseline",
    "often": "How often it helps",
    "topic": "By topic",
    "spread": "By spread of true opinion",
}


def titled(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(title=table["variant"].map(short_title))


def at_one_size(study: ShownStudy, runs: pd.DataFrame) -> pd.DataFrame:
    """Those of the study's `runs` that have one sample size, which the visitor picks."""
    sizes = {size: f"{size:,}" for size in sorted(runs["size"].unique().tolist())}
    size = next(iter(sizes))
    if len(sizes) > 1:
        size = url.choose(st.selectbox, "Respondents", "at", sizes, PAPER_SIZE, width=160)
    set_subject(data=f"{study.source}, samples of {size:,}")
    return runs[runs["size"] == size]


def show_ranking(study: ShownStudy) -> None:
    with st.container(horizontal=True):
        names = {name: METRICS[name][0] + aside for name, (aside, _) in _RANKED_BY.items()}
        metric = url.choose(st.selectbox, "Metric", "metric", names, width=400)
        kind = url.choose(st.selectbox, "Show", "show", _RANKINGS, width=260)
        runs = at_one_size(study, study.runs)
    finished = succeeded(runs)["variant"]
    reference = "baseline" if finished.empty or "baseline" in set(finished) else finished.iloc[0]
    ranked = comparison.compare_variants(runs, metric, reference)
    # Raw means are so much worse that they would squash every other difference.
    shown = ranked[~ranked["variant"].isin([reference, "disaggregation"])]
    shown = titled(shown.dropna(subset="difference"))
    other, (title, units) = short_title(reference), METRICS[metric]
    measure = units.titled(f"{title} minus that of {other}")
    if shown.empty:
        st.info("There is no second variant to compare on this metric.")
    elif kind == "difference":
        table = shown.rename(columns={"difference": "estimate"})
        figure = dot_plot(table, "title", title=measure, units=units, reference=0)
        bars = "; bars are 90% intervals" if table["lower"].notna().any() else ""
        how_to_read = f"{_RANKED_BY[metric][1]}{bars}. {_yardsticks(ranked, metric, reference)}"
        show_figure(figure, f"Variants ranked by {title.lower()}", how_to_read, ranked)
    elif kind == "often":
        how_to_read = f"The share of samples on which each does better or worse than {other}."
        figure = helps_and_hurts(shown)
        show_figure(figure, f"How often each helps, by {title.lower()}", how_to_read, ranked)
    else:
        table = titled(comparison.compare_within(runs, kind, metric, reference))
        scaled = table.assign(**units.factor * table[["difference", "lower", "upper"]])
        kinds = comparison.SPREADS if kind == "spread" else sorted(table[kind].unique())
        figure = gain_grid(scaled, shown["title"].unique().tolist(), kind, kinds)
        how_to_read = f"{measure}. Blue is better and orange is worse; hover for the interval."
        question = f"Does the gain in {title.lower()} depend on the {kind}?"
        show_figure(figure, question, how_to_read, table)
    if any("party" in split_variant(variant) for variant in shown["variant"]):
        st.caption("Party's gain needs the population's party table, which a census does not have.")


def _yardsticks(ranked: pd.DataFrame, metric: str, reference: str) -> str:
    means = ranked.set_index("variant")["mean"].reindex([reference, *YARDSTICKS]).dropna()
    describe = (SHARE if metric == "congruence" else METRICS[metric][1]).write
    return "; ".join(f"{short_title(name)}: {describe(mean)}" for name, mean in means.items()) + "."


def show_sizes(study: ShownStudy) -> None:
    runs = study.runs
    if runs["size"].nunique() < 2:
        st.info("This study has one sample size. Run one with several to see the curves.")
        return
    variants = succeeded(runs)["variant"].unique().tolist()
    usual = [name for name in ("baseline", "baseline+pres_vote", "recommended") if name in variants]
    chosen = url.choose_many(
        st.multiselect,
        "Variants",
        "lines",
        {name: short_title(name) for name in variants},
        usual or variants[:1],
    )
    runs = runs[runs["variant"].isin(chosen[:_MOST_LINES])]
    if len(chosen) > _MOST_LINES or not chosen:
        st.info(f"Choose from one to {_MOST_LINES} variants.")
        return
    set_subject(model=", ".join(map(short_title, chosen)))
    how_to_read = {
        "mean_error": "Distance from the truth. Lower is better.",
        "correlation": "Agreement with the truth. 1 is perfect.",
        "shrinkage": "Spread over true spread. 1 is ideal.",
    }
    for column, (metric, sentence) in in_columns(how_to_read.items(), 3):
        summary, (title, units) = comparison.summarise(runs, metric), METRICS[metric]
        scaled = summary.assign(**units.factor * summary[["estimate", "lower", "upper"]])
        with column:
            figure = by_size(titled(scaled), units.titled(title))
            show_figure(figure, f"{title} by sample size", sentence, summary)


def show_groups(study: ShownStudy) -> None:
    if not any(column.startswith(GROUP_ERROR) for column in study.runs):
        st.info("This study has no groups. Choose Groups within states and run it again.")
        return
    errors = comparison.group_errors(at_one_size(study, study.runs))
    variants = {name: short_title(name) for name in errors["variant"].unique()}
    usual = ["baseline", "recommended", "state_race+pres_vote", YARDSTICKS[0]]
    chosen = url.choose_many(st.multiselect, "Variants", "grouped", variants, usual)
    shown = titled(errors[errors["variant"].isin(chosen)])
    if shown.empty:
        st.info(f"Choose a variant. Groups need {SMALLEST_GROUP} people in a state to be scored.")
        return
    set_subject(model=", ".join(map(short_title, chosen)))
    show_figure(
        dot_plot(
            shown,
            "group",
            series="title",
            order={"group": study.levels_including(shown["group"])},
            colours=variant_colours(shown["title"]),
            title="Mean error, points",
            units=POINTS,
        ),
        "Error for groups within states",
        f"Over the states where the group has at least {SMALLEST_GROUP} people. Left is better.",
        errors,
    )
