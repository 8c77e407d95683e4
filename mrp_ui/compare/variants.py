"""Views that set variants against each other: ranked, by claim, and by sample size."""

import pandas as pd
import streamlit as st

from mrp_analysis.study import comparison
from mrp_analysis.study.claims import (
    CONTRADICTED,
    INCONCLUSIVE,
    NOT_TESTABLE,
    PAPER_SIZE,
    REPRODUCED,
    judge_claims,
)
from mrp_analysis.study.design import YARDSTICKS
from mrp_analysis.study.results import succeeded
from mrp_core.model.variants import split_variant
from mrp_ui import text, url
from mrp_ui.controls import variant_title
from mrp_ui.figures.comparison import by_size, gain_grid, helps_and_hurts
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.show import download_table, show_figure, show_numbers

# A metric's name, and which way is better.
METRICS = {
    "mean_error": ("Mean error", "Left is better"),
    "median_error": ("Median error", "Left is better"),
    "correlation": ("Correlation", "Right is better"),
    "congruence": ("Congruence (states on the right side of 50%)", "Right is better"),
    "incongruence": ("Incongruence (how far on the wrong side)", "Left is better"),
    "shrinkage": ("Shrinkage (spread of estimates over true spread)", "Right is less shrunk"),
}
_UNITLESS = ("correlation", "shrinkage", "state_sd")
_MEASURED = {"state_sd": "State SD", "width": "Interval width"}
_VERDICT_COLOURS = {REPRODUCED: "blue", CONTRADICTED: "orange"}
_VERDICTS = {
    REPRODUCED: "The whole 90% interval agrees with the claim.",
    CONTRADICTED: "None of the 90% interval agrees with the claim.",
    INCONCLUSIVE: "Only part of the 90% interval agrees with the claim.",
    NOT_TESTABLE: "This study lacks the variants, sample sizes or intervals that the claim needs.",
}
_MOST_LINES = 6
_YARDSTICK_TITLES = {"disaggregation": "Raw mean", "national_mean": "National mean"}
_SHORT_TITLES = {"quad": "Four-way", "paired": "Paired", "linear": "Linear", "pres_vote": "Vote"}
_SHORT_TITLES |= {"religious_conservative": "Religious share"}
_RANKINGS = {
    "difference": "Difference from the baseline",
    "often": "How often it helps",
    "topic": "By topic",
    "spread": "By spread of true opinion",
}


def title_of(variant: str) -> str:
    """A variant's title, short enough for an axis."""
    parts = split_variant(variant)
    if set(parts) == {"baseline", "pres_vote", "ideology", "religious_conservative", "dpsp"}:
        return "All four state predictors"
    added = [part for part in parts if part != "baseline"] or parts
    short = _YARDSTICK_TITLES if len(added) == 1 else _SHORT_TITLES
    return " + ".join(short.get(part) or variant_title(part) for part in added)


def titled(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(title=table["variant"].map(title_of))


def at_one_size(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of one sample size, which the visitor picks if there are several."""
    sizes = {size: f"{size:,}" for size in sorted(runs["size"].unique().tolist())}
    if len(sizes) == 1:
        return runs
    size = url.choose(st.selectbox, "Respondents", "at", sizes, PAPER_SIZE, width=160)
    return runs[runs["size"] == size]


def _short(metric: str) -> str:
    return _MEASURED.get(metric) or METRICS[metric][0].partition(" (")[0]


def _unit(metric: str) -> int:
    return 1 if metric in _UNITLESS else 100


def show_ranking(runs: pd.DataFrame) -> None:
    with st.container(horizontal=True):
        names = {metric: title for metric, (title, _) in METRICS.items()}
        metric = url.choose(st.selectbox, "Metric", "metric", names, width=400)
        kind = url.choose(st.selectbox, "Show", "show", _RANKINGS, width=260)
        runs = at_one_size(runs)
    finished = succeeded(runs)["variant"]
    reference = "baseline" if finished.empty or "baseline" in set(finished) else finished.iloc[0]
    ranked = comparison.compare_variants(runs, metric, reference)
    # Raw means are so much worse that they would squash every other difference.
    shown = ranked[~ranked["variant"].isin([reference, "disaggregation"])]
    shown = titled(shown.dropna(subset="difference"))
    other = title_of(reference)
    measure = f"{_short(metric)} minus that of {other}" + (
        "" if metric in _UNITLESS else ", points"
    )
    yardsticks = _yardsticks(ranked, metric, reference)
    if shown.empty:
        st.info("There is no second variant to compare on this metric.")
    elif kind == "difference":
        table = shown.rename(columns={"difference": "estimate"})
        unit = "number" if metric in _UNITLESS else "points"
        figure = dot_plot(table, "title", title=measure, kind=unit, reference=0)
        how_to_read = f"{METRICS[metric][1]}; bars are 90% intervals. {yardsticks}"
        show_figure(figure, "Variants ranked", how_to_read, ranked)
    elif kind == "often":
        how_to_read = f"The share of samples on which each does better or worse than {other}."
        show_figure(helps_and_hurts(shown), "How often each helps", how_to_read, ranked)
    else:
        table = titled(comparison.compare_within(runs, kind, metric, reference))
        scaled = table.assign(**_unit(metric) * table[["difference", "lower", "upper"]])
        kinds = comparison.SPREADS if kind == "spread" else sorted(table[kind].unique())
        figure = gain_grid(scaled, shown["title"].unique().tolist(), kind, kinds)
        how_to_read = f"{measure}. Blue is better and orange is worse; hover for the interval."
        show_figure(figure, "Does it depend on the question?", how_to_read, table)
    if any("party" in split_variant(variant) for variant in shown["variant"]):
        st.caption("Party's gain needs the population's party table, which a census does not have.")


def _yardsticks(ranked: pd.DataFrame, metric: str, reference: str) -> str:
    means = ranked.set_index("variant")["mean"].reindex([reference, *YARDSTICKS]).dropna()

    def describe(value: float) -> str:
        if metric in _UNITLESS:
            return text.number(value)
        return text.percent(value) if metric == "congruence" else text.points(value)

    return "; ".join(f"{title_of(name)}: {describe(mean)}" for name, mean in means.items()) + "."


def show_claims(runs: pd.DataFrame) -> None:
    claims = judge_claims(runs)
    counts = claims["verdict"].value_counts()
    show_numbers(
        {name.capitalize(): (str(counts.get(name, 0)), hint) for name, hint in _VERDICTS.items()}
    )
    lines = ["| The paper's claim | Its figure | Here |", "|-|-|-|"]
    for claim in claims.itertuples():
        badge = f":{_VERDICT_COLOURS.get(claim.verdict, 'gray')}-badge[{claim.verdict}]"
        cells = map(text.markdown, (claim.claim, claim.paper, _finding(claim._asdict())))
        lines.append(f"| {badge} {' | '.join(cells)} |")
    st.container(key="claims-table").markdown("\n".join(lines))
    st.caption("Brackets hold 90% intervals. “Does not help” allows a gain of 0.1 points.")
    download_table("Download CSV", claims, "claims.csv", key="claims")


def _finding(claim: dict) -> str:
    metric = claim["metric"]
    if pd.isna(claim["difference"]):
        return text.MISSING
    estimate, lower, upper = (
        text.number(_unit(metric) * claim[key], signed=True)
        for key in ("difference", "lower", "upper")
    )
    unit = "" if metric in _UNITLESS else " points"
    finding = f"{_short(metric)} {estimate}{unit} ({lower} to {upper})"
    if metric != "median_error":
        return finding
    return f"{finding}; lower in {text.percent(claim['share_lower'], 0)} of runs"


def show_sizes(runs: pd.DataFrame) -> None:
    if runs["size"].nunique() < 2:
        st.info("This study has one sample size. Run one with several to see the curves.")
        return
    variants = succeeded(runs)["variant"].unique().tolist()
    usual = [name for name in ("baseline", "baseline+pres_vote", "recommended") if name in variants]
    chosen = url.choose_many(
        st.multiselect,
        "Variants",
        "lines",
        {name: title_of(name) for name in variants},
        usual or variants[:1],
    )
    runs = runs[runs["variant"].isin(chosen[:_MOST_LINES])]
    if len(chosen) > _MOST_LINES or not chosen:
        st.info(f"Choose from one to {_MOST_LINES} variants.")
        return
    how_to_read = {
        "mean_error": "Distance from the truth. Lower is better.",
        "correlation": "Agreement with the truth. 1 is perfect.",
        "shrinkage": "Spread over true spread. 1 is ideal.",
    }
    for column, (metric, sentence) in zip(
        st.columns(3, gap="medium"), how_to_read.items(), strict=True
    ):
        summary = comparison.summarise(runs, metric)
        scaled = summary.assign(**_unit(metric) * summary[["estimate", "lower", "upper"]])
        title = _short(metric) + ("" if metric in _UNITLESS else ", points")
        with column:
            figure = by_size(titled(scaled), title)
            show_figure(figure, f"{_short(metric)} by sample size", sentence, summary)
