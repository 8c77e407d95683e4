"""One HTML file that holds an analysis, or a whole poll's, and opens with no network."""

from collections.abc import Sequence
from typing import Any

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from mrp_analysis.analysis import Analysis
from mrp_analysis.nonresponse import overturn
from mrp_analysis.poll import Poll
from mrp_analysis.trial import Trial
from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.figures.seats import SEATS, chances_by_area
from mrp_ui.report import summary
from mrp_ui.report.exhibits import MOST_ROWS, exhibits_of, overview_exhibits, subject_of
from mrp_ui.saved import figure_config
from mrp_ui.units import MEASURED, SHARE, Units, units_of

_MOST_GROUPS = 30
_MOST_CALLS = 10
_RESPONSE_RATE = 0.05
_WHOLE = ("respondents", "population", "rows")


def report_html(result: Analysis | Poll, answers: Sequence[str] = ()) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    return templates.get_template("report.html").render(
        result=result,
        is_poll=isinstance(result, Poll),
        is_trial=isinstance(result, Trial),
        wanted_answers=answers,
        scripts=[get_plotlyjs(), theme.SCRIPT],
        config=lambda heading, about: figure_config(heading, subject_of(about)),
        exhibits_of=exhibits_of,
        overview_exhibits=overview_exhibits,
        chances_by_area=chances_by_area,
        units_of=units_of,
        as_text=_as_text,
        groups_of=_groups,
        closest_calls=_closest_calls,
        RESPONSE_RATE=_RESPONSE_RATE,
        summary=summary,
        text=text,
        SEATS=SEATS,
    )


def _groups(analysis: Analysis) -> pd.DataFrame | None:
    """The estimates for the levels of each variable that has few, other than areas and periods."""
    prepared, cells = analysis.prepared, analysis.prepared.population
    groups = [
        analysis.table([name]).rename(columns={name: "group"}).assign(variable=name)
        for name in prepared.groups
        if prepared.has_sizes
        and name not in (prepared.area, analysis.period)
        and cells.get(name, pd.Series()).nunique() <= _MOST_GROUPS
    ]
    return pd.concat(groups).set_index(["variable", "group"]).reset_index() if groups else None


def _closest_calls(analysis: Analysis, answers: Sequence[str]) -> pd.DataFrame | None:
    """A mean has no call without a threshold, nor a scale without answers to add up."""
    is_scale = analysis.fit.model.family.is_ordered
    if not analysis.estimates.are_shares or (is_scale and not answers):
        return None
    estimates = analysis.poststratify(summary.groups_of(analysis))
    calls = overturn(estimates.combine(answers) if is_scale else estimates, _RESPONSE_RATE)
    return calls.nsmallest(_MOST_CALLS, "gap").drop(columns="nonrespondents")


def _as_text(
    table: pd.DataFrame,
    units: Units = SHARE,
    measured: Sequence[str] = MEASURED,
    chances: Sequence[str] = (),
) -> dict[str, Any]:
    """A table as text for the template, which escapes it. Its labels come before its numbers."""
    table, columns = table.reset_index(drop=True), []
    labels = next((at for at, name in enumerate(table) if name in (*measured, *chances)), None)
    if labels is None:
        labels = sum(not pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes)
    for at, (name, values) in enumerate(table.head(MOST_ROWS).items()):
        if at < labels or not pd.api.types.is_numeric_dtype(values):
            columns.append(values.astype(str).fillna("").tolist())
        elif name in (*measured, *chances):
            write = text.chance if name in chances else units.write
            columns.append(list(map(write, values.astype(float))))
        else:
            columns.append([text.number(value, 0 if name in _WHOLE else 3) for value in values])
    return {
        "header": list(map(text.heading, table)),
        "labels": labels,
        "rows": list(zip(*columns, strict=True)),
        "more": max(len(table) - MOST_ROWS, 0),
    }
