"""The dashboard's figures for a notebook. They are Plotly figures, and need no network."""

import warnings
from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mrp_analysis.analysis import Analysis
from mrp_analysis.modelling.estimates import Estimates
from mrp_analysis.poll import Poll
from mrp_core.errors import InputError, listed
from mrp_data.files.shapes import as_shapes
from mrp_data.geography.outlines import Outlines
from mrp_data.matching.outlines import match_outlines
from mrp_data.meaning.words import is_place
from mrp_ui.figures import scales
from mrp_ui.figures.estimates import every_answer, interval_notes, ranking, row_labels
from mrp_ui.figures.maps import Panel, stacked_maps
from mrp_ui.figures.trends import trend
from mrp_ui.units import Units, units_of

MOST_MAPS = 20


def plot_map(
    estimates: Estimates | Analysis, outlines: Any = None, *, answers: Sequence[str] = ()
) -> go.Figure:
    """Map estimates by area, with a map for each answer and each group of any other column.

    US states and counties are built in. For other areas, `outlines` is a GeoDataFrame or a file
    with a column of their names. `answers` are added up into one share.

    >>> data = mrp.load_dataset("cces-2016")
    >>> trial = mrp.run_trial(data, "trump_vote", size=1000)
    >>> figure = mrp.plot_map(trial.poststratify("state"))
    >>> figure.write_html("map.html")
    """
    table, by, units = _shown(estimates, answers)
    area, drawn = _outlined(estimates, table, by, outlines)
    others = [name for name in (*by, "category") if name != area and name in table]
    table = table.assign(**{area: row_labels(table, [area])})
    panels = [
        Panel(rows.set_index(area)["estimate"], interval_notes(rows, area, units), str(title))
        for title, rows in table.groupby(row_labels(table, others), sort=False)
    ]
    if len(panels) > MOST_MAPS:
        raise InputError(
            f"That is {len(panels)} maps, one for each {' and '.join(others)}, and the limit is "
            f"{MOST_MAPS}. Poststratify by fewer groups."
        )
    # The first map decides which areas all of them show, and a group may have nobody in some.
    first = panels[0].values.reindex(table[area].unique())
    panels[0] = panels[0]._replace(values=first, title=panels[0].title if others else "")
    scale = scales.estimate_scale(table["estimate"], units=units)
    height = 120 + 360 * len(panels)
    figure = stacked_maps(drawn, panels, scale, missing="Nobody", labels=True, height=height)
    # A notebook lacks the script that finds the area under the pointer, so the nearest answers.
    return figure.update_layout(hoverdistance=25)


def plot_ranking(estimates: Estimates | Analysis, *, answers: Sequence[str] = ()) -> go.Figure:
    """Rank the groups from highest to lowest, with 90% intervals.

    Several answers are stacked in a bar for each group, unless `answers` picks some to add up.

    >>> trial = mrp.run_trial(mrp.load_dataset("cces-2016"), "ideology_scale", size=1000)
    >>> figure = mrp.plot_ranking(trial, answers=["Liberal", "Very liberal"])
    """
    table, by, units = _shown(estimates, answers)
    if "category" not in table:
        return ranking(table, by, units).figure
    ordered = isinstance(estimates, Analysis) and estimates.fit.model.family.is_ordered
    return every_answer(table, by, ordered=ordered).figure


def plot_trend(
    estimates: Estimates | Analysis, period: str | None = None, *, answers: Sequence[str] = ()
) -> go.Figure:
    """Draw a line over time, with its 90% band, for each answer and each group.

    `period` is the column of time: by default, the one of `by` that holds dates or years, or else
    the first that is no place. `answers` are added up into one share.

    >>> trial = mrp.run_trial(mrp.load_dataset("cces-2016"), "liberal", size=1000)
    >>> figure = mrp.plot_trend(trial.poststratify(["sex", "age"]), period="age")
    """
    period = period or getattr(estimates, "period", None)
    table, by, units = _shown(estimates, answers, period)
    dated = [name for name in by if row_labels(table, [name]).str.match(r"[12]\d{3}\b").all()]
    period = period or next(iter([*dated, *filterfalse(is_place, by)]), "year")
    if period not in by:
        raise InputError(f"These estimates are not by {period!r}; poststratify by the period.")
    return trend(table, by, period, units).figure


def _shown(
    source: Estimates | Analysis, answers: Sequence[str], period: str | None = None
) -> tuple[pd.DataFrame, tuple[str, ...], Units]:
    answers = [answers] if isinstance(answers, str) else answers
    if isinstance(source, Analysis):
        by = source.estimates.by
        by = (period, *by) if period and period not in by else by
        return source.table(by, answers=answers), by, units_of(source.estimates)
    if isinstance(source, Poll):
        raise InputError("Plot one question of a poll at a time, as `poll[column]`.")
    if not isinstance(source, Estimates):
        kind = type(source).__name__
        raise InputError(f"Plot what `poststratify` returns, or an analysis, not a {kind}.")
    return (source.combine(answers) if answers else source).table(), source.by, units_of(source)


def _outlined(
    source: Estimates | Analysis, table: pd.DataFrame, by: Sequence[str], given: Any
) -> tuple[str, Outlines]:
    """The first column of `by` whose groups have outlines, and those outlines."""
    shapes, names = as_shapes(given), None
    if shapes is None and isinstance(source, Analysis):
        shapes, names = source.shapes, source.recipe.outline_names
    problems = []
    for name in by:
        match = match_outlines(list(row_labels(table, [name]).unique()), name, shapes, names)
        if match.outlines:
            for note in match.notes:
                warnings.warn(note, stacklevel=3)
            return name, match.outlines
        problems += match.notes
    raise InputError(
        " ".join(problems)
        or f"A map needs estimates by US state or county, or by the areas of `outlines`. "
        f"These are {f'by {listed(by)}' if by else 'for everyone'}."
    )
