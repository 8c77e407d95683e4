"""The claims of Lax and Phillips, each with its verdict and the evidence for it."""

from typing import Any

import pandas as pd
import streamlit as st

from mrp_analysis.study.claims import (
    CONTRADICTED,
    INCONCLUSIVE,
    NOT_TESTABLE,
    PAPER_SIZE,
    REPRODUCED,
    judge_claims,
)
from mrp_analysis.study.claims_study import SAMPLES
from mrp_ui import text
from mrp_ui.compare.shown import ShownStudy
from mrp_ui.compare.variants import METRICS
from mrp_ui.show import download_table, number_row, show_number
from mrp_ui.titles import short_title

_COLOURS = {REPRODUCED: "blue", CONTRADICTED: "orange"}
_VERDICTS = {
    REPRODUCED: "The whole 90% interval agrees with the claim.",
    CONTRADICTED: "None of the 90% interval agrees with the claim.",
    INCONCLUSIVE: "Only part of the 90% interval agrees with the claim.",
    NOT_TESTABLE: "This study lacks the variants, sample sizes or intervals that the claim needs.",
}


def show_claims(study: ShownStudy) -> None:
    claims, provisional = judge_claims(study.runs, title=short_title), _why_provisional(study)
    counts = claims["verdict"].value_counts()
    with number_row():
        for verdict, hint in _VERDICTS.items():
            show_number(verdict.capitalize(), str(counts.get(verdict, 0)), hint)
    lacking = "this data set" if study.is_full and not study.unfinished else "this study"
    caveat = f":yellow-badge[provisional: {provisional}]" if provisional else ""
    lines = ["| Lax and Phillips' claim | Their figure | Here |", "|-|-|-|"]
    for claim in claims.itertuples():
        badge = f":{_COLOURS.get(claim.verdict, 'gray')}-badge[{claim.verdict}]"
        evidence = (
            f"Needs {claim.needs}, which {lacking} does not have."
            if claim.needs
            else f"{_finding(claim)}. Compared: {claim.compared}."
        )
        cells = map(text.markdown, (claim.claim, claim.paper, evidence))
        lines.append(f"| {badge} {caveat} {' | '.join(cells)} |")
    st.container(key="claims-table").markdown("\n".join(lines))
    st.caption("Brackets hold 90% intervals. “Does not help” allows a gain of 0.1 points.")
    saved = claims.assign(provisional=provisional)
    download_table("Download CSV", saved, "Claims of Lax and Phillips.csv", key="claims")


def _why_provisional(study: ShownStudy) -> str:
    """The chief way in which a study falls short of the full one, if it does."""
    runs = study.runs
    if study.unfinished:
        return "unfinished study"
    if study.is_full:
        return ""
    if study.lacks_questions:
        return study.questions
    samples = runs.loc[runs["size"] == PAPER_SIZE, "sample"].nunique()
    return f"{text.count(samples, 'sample')} of {PAPER_SIZE:,}" if samples < SAMPLES else ""


def _finding(claim: Any) -> str:
    title, units = METRICS[claim.metric]
    estimate, lower, upper = (
        text.number(units.factor * value, signed=True)
        for value in (claim.difference, claim.lower, claim.upper)
    )
    interval = "no interval" if pd.isna(claim.lower) else f"{lower} to {upper}"
    finding = f"{title} {estimate}{units.suffix} ({interval})"
    if claim.metric != "median_error":
        return finding
    return f"{finding}; lower in {text.percent(claim.share_lower, 0)} of runs"
