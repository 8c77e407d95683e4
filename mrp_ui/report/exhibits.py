"""The figures that a report holds, which are also those saved as images."""

from collections.abc import Iterator, Sequence

import pandas as pd

from mrp_analysis.analysis import Analysis
from mrp_analysis.poll import Poll
from mrp_ui.figures.estimates import (
    Exhibit,
    comparisons,
    estimate_map,
    every_answer,
    ranking,
    width_map,
)
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.figures.seats import chances_by_area, seat_totals, winner_maps
from mrp_ui.figures.trends import change_map, trend
from mrp_ui.report import summary
from mrp_ui.saved import Subject
from mrp_ui.units import units_of

MOST_ROWS = 20_000


def exhibits_of(analysis: Analysis, answers: Sequence[str] = ()) -> Iterator[Exhibit]:
    """Seats, then the trend, then maps and rankings, which are of one period."""
    area, outlines = analysis.prepared.area, analysis.outlines.outlines
    units, categories = units_of(analysis.estimates), analysis.fit.categories
    by = summary.groups_of(analysis)
    if analysis.recipe.election:
        yield seat_totals(seats := analysis.seats())
        if outlines:
            leaders = chances_by_area(analysis.win_probabilities())
            yield from winner_maps(leaders, list(seats["category"]), outlines)
    if analysis.period:
        yield from (_of(each, answers) for each in _trends(analysis, analysis.period, answers))
    when = summary.when(analysis)
    can_rank = by and len(analysis.table(by)) <= MOST_ROWS
    mapped = categories[:1] if len(categories) == 2 else categories  # one mirrors the other
    shares: list[Sequence[str]] = [[category] for category in mapped]
    if answers or not categories:
        shares.insert(0, answers)
    for share in shares:
        if area and outlines:
            table = analysis.table([area], answers=share)
            yield _of(estimate_map(table, area, outlines, units), share, when)
            if not categories:
                yield _of(width_map(table, area, outlines, units), share, when)
        if can_rank and len(share) != 1:
            yield _of(ranking(analysis.table(by, answers=share), by, units), share, when)
    if can_rank and categories:
        is_ordered = analysis.fit.model.family.is_ordered
        yield _of(every_answer(analysis.table(by), by, ordered=is_ordered), (), when)


def _trends(analysis: Analysis, period: str, answers: Sequence[str]) -> Iterator[Exhibit]:
    """Everyone's line and, if there is one estimate an area, theirs and a map of their change."""
    area, units, overall = analysis.prepared.area, units_of(analysis.estimates), None
    if analysis.prepared.has_sizes:
        overall = analysis.table([period], answers=answers)
        yield trend(overall, [period], period, units)
    if not area or (analysis.fit.categories and not answers):
        return
    if len(table := analysis.table([period, area], answers=answers)) <= MOST_ROWS:
        yield trend(table, [period, area], period, units, overall)
    if outlines := analysis.outlines.outlines:
        change = summary.change(analysis, [area], answers)
        yield change_map(change, area, outlines, units, *summary.ends(analysis))


def overview_exhibits(poll: Poll) -> Iterator[Exhibit]:
    """The questions with two answers, which one share describes, on one scale."""
    tables = []
    for column, analysis in poll.analyses.items():
        question, categories = analysis.recipe.question, analysis.fit.categories
        if analysis.prepared.has_sizes and question.are_shares and len(categories) <= 2:
            label = f"{column}: {categories[0] if categories else question.measure}"
            tables.append(analysis.table([]).head(1).assign(question=label))
    if len(tables) > 1:
        table = pd.concat(tables, ignore_index=True).drop(columns="category", errors="ignore")
        figure = dot_plot(
            table, "question", marks=comparisons(table), title="Share giving this answer"
        )
        how = "Each line is a 90% interval for the whole population."
        yield Exhibit(figure, "The questions with two answers", how, table)


def subject_of(result: Analysis | Poll) -> Subject:
    model = "" if isinstance(result, Poll) else str(result.fit.formula)
    return Subject(summary.title(result), model=model, data=str(result.recipe.files.survey))


def _of(exhibit: Exhibit, answers: Sequence[str], when: str = "") -> Exhibit:
    about = ", ".join(filter(None, [" + ".join(answers), when]))
    return exhibit._replace(title=f"{exhibit.title}: {about}") if about else exhibit
