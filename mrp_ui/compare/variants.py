"""Views that set variants against each other: ranked, by claim, and by sample size."""

import pandas as pd
import streamlit as st

from mrp_core.study import comparison
from mrp_core.study.claims import CONTRADICTED, PAPER_SIZE, REPRODUCED, judge_claims
from mrp_core.study.design import YARDSTICKS
from mrp_core.study.results import succeeded
from mrp_ui import text, url
from mrp_ui.figures.comparison import by_size, gain_grid, helps_and_hurts
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.show import download_table, show_figure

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
_MOST_LINES = 6


def at_one_size(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of one sample size, which the visitor picks if there are several."""
    sizes = {size: f"{size:,}" for size in sorted(runs["size"].unique().tolist())}
    if len(sizes) == 1:
        return runs
    size = url.choose(st.selectbox, "Respondents", "at", sizes, PAPER_SIZE, width=160)
    return runs[runs["size"] == size]


def _short(metric: str) -> str:
    return _MEASURED.get(metric) or METRICS[metric][0].partition(" (")[0]


def _difference(metric: str, reference: str) -> str:
    return f"{_short(metric)} less {reference}'s" + ("" if metric in _UNITLESS else ", points")


def _unit(metric: str) -> int:
    return 1 if metric in _UNITLESS else 100


def show_ranking(runs: pd.DataFrame) -> None:
    with st.container(horizontal=True):
        names = {metric: title for metric, (title, _) in METRICS.items()}
        metric = url.choose(st.selectbox, "Metric", "metric", names, width=380)
        runs = at_one_size(runs)
    finished = succeeded(runs)["variant"]
    reference = "baseline" if finished.empty or "baseline" in set(finished) else finished.iloc[0]
    ranked = comparison.compare_variants(runs, metric, reference)
    means = ranked.set_index("variant")["mean"].dropna()
    # Raw means are so much worse that they would squash every other difference.
    shown = ranked[~ranked["variant"].isin([reference, "disaggregation"])].dropna(
        subset="difference"
    )
    describe = text.number if metric in _UNITLESS else text.points
    describe = text.percent if metric == "congruence" else describe
    scores = [
        f"{name} {describe(means[name])}" for name in (reference, *YARDSTICKS) if name in means
    ]
    st.markdown(text.markdown(f"{_short(metric)}: {'; '.join(scores)}."))
    if shown.empty:
        st.info("There is no second variant to compare on this metric.")
        return
    left, right = st.columns(2)
    with left:
        show_figure(
            dot_plot(
                shown.rename(columns={"difference": "estimate"}),
                "variant",
                title=_difference(metric, reference),
                kind="number" if metric in _UNITLESS else "points",
                reference=0,
            ),
            "Variants ranked",
            f"Same samples, with 90% intervals over questions. {METRICS[metric][1]}.",
            ranked,
        )
    with right:
        show_figure(
            helps_and_hurts(shown, "variant"),
            "How often each helps",
            f"The share of samples on which it does better or worse than {reference}.",
            ranked,
        )
    _show_by_kind(runs, metric, reference, shown["variant"].tolist())


def _show_by_kind(runs: pd.DataFrame, metric: str, reference: str, order: list[str]) -> None:
    kinds = {"topic": "Topic", "spread": "Spread of true opinion"}
    by = url.choose(st.segmented_control, "Split questions by", "split", kinds, required=True)
    table = comparison.compare_within(runs, by, metric, reference)
    grid = table.pivot(index="variant", columns=by, values=["difference", "gain"]).reindex(order)
    columns = [kind for kind in comparison.SPREADS if kind in grid["gain"]] or grid["gain"].columns
    show_figure(
        gain_grid(_unit(metric) * grid["difference"][columns], grid["gain"][columns]),
        "Does it depend on the question?",
        f"{_difference(metric, reference)}. Blue is better and orange is worse.",
        table,
    )


def show_claims(runs: pd.DataFrame) -> None:
    claims = judge_claims(runs)
    lines = [
        "| The paper's claim | Its figure | Here (90% interval) | Verdict |",
        "|-|-|-|-|",
    ]
    for claim in claims.itertuples():
        badge = f":{_VERDICT_COLOURS.get(claim.verdict, 'gray')}-badge[{claim.verdict}]"
        cells = map(text.markdown, (claim.claim, claim.paper, _finding(claim._asdict())))
        lines.append(f"| {' | '.join(cells)} | {badge} |")
    st.markdown("\n".join(lines))
    st.caption(
        "A claim is reproduced if the whole interval agrees with it, and contradicted if none of "
        "it does. “Does not help” allows a gain of 0.1 points. A claim is not testable if the study "
        "lacks the variants, the sample sizes or the intervals that it needs."
    )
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
    chosen = url.choose_many(st.multiselect, "Variants", "lines", variants, usual or variants[:1])
    runs = runs[runs["variant"].isin(chosen[:_MOST_LINES])]
    if len(chosen) > _MOST_LINES or not chosen:
        st.info(f"Choose from one to {_MOST_LINES} variants.")
        return
    how_to_read = {
        "mean_error": "How far estimates lie from the truth. Lower is better.",
        "correlation": "How well estimates follow the truth. 1 is perfect.",
        "shrinkage": "Spread of estimates over true spread. 1 is no shrinkage.",
    }
    for column, (metric, sentence) in zip(st.columns(3), how_to_read.items(), strict=True):
        summary = comparison.summarise(runs, metric)
        scaled = summary.assign(**_unit(metric) * summary[["estimate", "lower", "upper"]])
        title = _short(metric) + ("" if metric in _UNITLESS else ", points")
        with column:
            figure = by_size(scaled, "variant", title)
            show_figure(figure, f"{_short(metric)} by sample size", sentence, summary)
