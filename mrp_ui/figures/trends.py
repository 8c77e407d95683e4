"""Estimates over time: a line for everyone and for each area, with 90% bands."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mrp_data.geography.outlines import Outlines
from mrp_ui import text
from mrp_ui.figures import scales, theme
from mrp_ui.figures.estimates import Exhibit, comparisons, row_labels
from mrp_ui.figures.intervals import hollow_marks, interval_hover
from mrp_ui.figures.maps import area_map
from mrp_ui.units import SHARE, Units

EVERYONE = "Everyone"
# More lines than there are colours are drawn faintly, with no bands, and named on hover.
MOST_BANDS = len(theme.CATEGORIES) - 1
_MOST_DOTS = 16


def trend(
    table: pd.DataFrame,
    by: Sequence[str],
    period: str,
    units: Units = SHARE,
    overall: pd.DataFrame | None = None,
) -> Exhibit:
    """A line over `period` for each group of the other columns of `by`, and one for `overall`.

    The tables' periods are in order. A line that is alone has the survey's own means beside it.
    """
    others = [name for name in (*by, "category") if name != period and name in table]
    names = row_labels(table, others)
    traces, how = [], "Bands are 90% intervals."
    if names.nunique() > MOST_BANDS:
        traces.append(_crowd(table, period, names, units))
        how = "Point at a grey line for its name and 90% interval."
    else:
        for at, (name, rows) in enumerate(table.groupby(names, sort=False), overall is not None):
            traces += _line(rows, period, str(name), units, theme.CATEGORIES[at])
    if overall is not None:
        traces += _line(overall, period, EVERYONE, units, theme.MRP)
        table = pd.concat([overall.assign(**dict.fromkeys(others, EVERYONE)), table])[list(table)]
    elif names.nunique() == 1:
        periods = row_labels(table, [period])
        for values, style in hollow_marks(table, periods, comparisons(table), units):
            traces.append(theme.dots(_places(table[period]), values, **style))
    figure = theme.figure(
        traces,
        height=420,
        xaxis=_period_axis(table[period]),
        yaxis=theme.axis(units.noun.capitalize(), units),
    )
    groups = " and ".join(name for name in by if name != period)
    who = f"Each {groups}" if groups else EVERYONE
    return Exhibit(figure, f"{who}, by {period}", how, table)


def change_map(
    table: pd.DataFrame, area: str, outlines: Outlines, units: Units, start: str, end: str
) -> Exhibit:
    """For a table of `change_between` two estimates in `units`."""
    by_area, gap = table.set_index(area), units.gap
    notes = {
        key: f"90% interval {gap.span(*ends, signed=True)}; chance of a rise {text.chance(rise)}"
        for key, *ends, rise in by_area[["lower", "upper", "probability"]].itertuples()
    }
    scale = scales.error_scale(table["estimate"], units=units)
    figure = area_map(outlines, by_area["estimate"], scale, notes=notes, labels=True, height=400)
    how = "Purple is a rise and orange a fall; point at an area for its interval."
    return Exhibit(figure, gap.titled(f"Change from {start} to {end}"), how, table)


def _line(
    rows: pd.DataFrame, period: str, name: str, units: Units, colour: str
) -> list[theme.Trace]:
    x, names = _places(rows[period]), f"{name}, " + row_labels(rows, [period])
    band = theme.band(x, rows["lower"].to_numpy(), rows["upper"].to_numpy(), colour)
    hover = interval_hover(names, rows, units)
    line = theme.line(x, rows["estimate"], hover, name=name, colour=colour, width=2.5)
    mode = "lines+markers" if len(x) <= _MOST_DOTS else "lines"
    return theme.together(name, band | {"opacity": 0.16}, line | {"mode": mode})


def _crowd(table: pd.DataFrame, period: str, names: pd.Series, units: Units) -> theme.Trace:
    """One trace with a gap after each line, since thousands of traces would stall a browser."""
    lines = pd.factorize(names)[0]
    order, ends = np.argsort(lines, kind="stable"), np.cumsum(np.bincount(lines))
    hover = interval_hover(names + ", " + row_labels(table, [period]), table, units)
    x, y, words = (
        np.insert(np.asarray(values, object)[order], ends, np.array(None))
        for values in (_places(table[period]), table["estimate"], hover)
    )
    return theme.line(x, y.astype(float), words, colour=theme.GUIDE, width=0.7)


def _places(periods: pd.Series) -> np.ndarray:
    return row_labels(periods.to_frame(), [periods.name]).map(text.plotly).to_numpy(object)


def _period_axis(periods: pd.Series) -> dict[str, object]:
    """Numbers and dates are placed by their values, so that uneven gaps show."""
    labels = pd.Series(_places(periods)).drop_duplicates()
    settings: dict[str, object] = {"type": "category", "categoryarray": list(labels)}
    if pd.to_numeric(labels, errors="coerce").notna().all():
        settings = {"type": "linear", "tickformat": "~g"}
        settings |= {"tickvals": list(map(float, labels))} if len(labels) <= 8 else {}
    elif labels.str.fullmatch(r"\d{4}-\d\d(-\d\d)?").all():
        settings = {"type": "date"}
    return theme.axis(text.heading(periods.name), showgrid=False) | settings
