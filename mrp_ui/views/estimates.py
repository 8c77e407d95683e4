"""Estimates by area: which answers to show, the map, the ranking, and the leading answer."""

from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from mrp_core.estimates import Estimates
from mrp_data.geography.outlines import Outlines
from mrp_ui import text, url
from mrp_ui.figures import scales, theme
from mrp_ui.figures.distributions import stacked_shares
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.figures.maps import area_map
from mrp_ui.show import show_figure

MARK_COLOURS = {"Truth": theme.TRUTH, "Raw mean": theme.RAW}


def choose_answers(categories: Sequence[str]) -> list[str]:
    """The answers whose shares to add up: one alone, a cumulative share, or any other set."""
    if not categories:
        return []
    chosen = url.choose_many(
        st.multiselect,
        "Answers to add up",
        "answers",
        categories,
        default=categories[-1:],
        placeholder=f"{categories[-1]}, until you choose",
        select_all=False,
        help="Choose one answer for its share, or several for a total such as agree or "
        "strongly agree.",
    )
    return chosen or [categories[-1]]


def share_of(estimates: Estimates, answers: Sequence) -> Estimates:
    return estimates.combine(answers) if answers else estimates


def row_labels(table: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """One label for each row of a crossing."""
    rows = zip(*(table[column] for column in columns), strict=True)
    return pd.Series([" · ".join(map(str, row)) for row in rows] or "Everyone", table.index)


def interval_notes(table: pd.DataFrame, area: str) -> dict[str, str]:
    """What a map's hover adds to each area's estimate."""
    return {
        key: f"90% interval {text.percent(lower)} to {text.percent(upper)}, "
        + text.count(respondents, "respondent")
        for key, lower, upper, respondents in zip(
            table[area], table["lower"], table["upper"], table["respondents"], strict=True
        )
    }


def show_estimates(
    estimates: Estimates,
    outlines: Outlines | None,
    marks: Mapping[str, pd.Series] | None = None,
    *,
    ordered: bool = False,
) -> None:
    """Everything about one set of estimates. `marks` are other values by area, for the ranking."""
    if estimates.categories:
        views = {"share": "Share of an answer", "answers": "All answers and the leader"}
        if url.view(views, "answers_view") == "answers":
            show_all_answers(estimates, outlines, ordered=ordered)
            return
    answers = choose_answers(estimates.categories)
    table = share_of(estimates, answers).table()
    table = table.assign(area=row_labels(table, estimates.by)) if len(estimates.by) != 1 else table
    area = estimates.by[0] if len(estimates.by) == 1 else "area"
    for name, values in (marks or {}).items():
        if answers and values.index.nlevels > 1:
            values = values[values.index.isin(answers, level=-1)].groupby(level=0).sum(min_count=1)
        table[name] = values.reindex(table[area]).to_numpy()
    if outlines is not None and len(estimates.by) == 1:
        show_estimate_map(table, area, outlines, scales.share_scale(table["estimate"]))
    show_ranking(table, area, {name: name for name in marks or {}})


def show_estimate_map(
    table: pd.DataFrame, area: str, outlines: Outlines, scale: scales.Scale, height: int = 420
) -> None:
    figure = area_map(
        outlines,
        table.set_index(area)["estimate"],
        scale,
        notes=interval_notes(table, area),
        labels=True,
        height=height,
    )
    how = "Darker means a larger share; point at an area for its interval."
    show_figure(figure, "MRP estimate", how, table)


def show_ranking(table: pd.DataFrame, area: str, marks: Mapping[str, str]) -> None:
    """Areas from highest to lowest. `marks` maps other columns to their names."""
    ranked = table.sort_values("estimate", ascending=False)
    coloured = {
        column: (name, MARK_COLOURS.get(name, theme.WEIGHTED)) for column, name in marks.items()
    }
    show_figure(
        dot_plot(ranked, area, marks=coloured, title="Share"),
        "Ranked, with 90% intervals",
        "Where two lines overlap a lot, the survey cannot say which of the two is higher.",
        ranked,
    )


def show_all_answers(estimates: Estimates, outlines: Outlines | None, *, ordered: bool) -> None:
    """The leading answer with its probability, and every answer's share."""
    leaders, table = estimates.leaders(), estimates.table()
    colours = scales.answer_colours(len(estimates.categories), ordered=ordered)
    colour_of = dict(zip(estimates.categories, colours, strict=True))
    if outlines is not None and len(estimates.by) == 1:
        by_area = leaders.set_index(estimates.by[0])
        leading = [answer for answer in estimates.categories if answer in set(leaders["leader"])]
        classes = pd.Series(pd.Index(leading).get_indexer(by_area["leader"]), by_area.index)
        chances = by_area["probability"]
        left, right = st.columns(2, gap="medium")
        with left:
            scale = scales.named_scale(leading, [colour_of[answer] for answer in leading])
            notes = "Chance that it leads: " + chances.map(text.chance)
            show_figure(
                area_map(outlines, classes, scale, notes=notes, labels=True),
                "Leading answer",
                "The answer most likely to be the commonest in each area.",
                leaders,
            )
        with right:
            notes = "Leader: " + by_area["leader"].astype(str)
            show_figure(
                area_map(outlines, chances, scales.chance_scale(), notes=notes, labels=True),
                "Chance that it leads",
                "The darker an area, the closer the race.",
                leaders,
            )
    labelled = table.assign(label=row_labels(table, estimates.by))
    show_figure(
        stacked_shares(labelled, "label", estimates.categories, colours),
        "Every answer's share",
        "Each row adds up to 100%, so a boundary between colours is a cumulative share.",
        table,
    )
