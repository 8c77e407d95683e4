"""One HTML file that holds a whole analysis and opens with no network."""

from collections.abc import Iterator
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from mrp_analysis.analysis import Analysis
from mrp_core.model.priors import describe_priors
from mrp_ui import text
from mrp_ui.figures import scales, theme
from mrp_ui.figures.distributions import stacked_shares
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.figures.maps import area_map
from mrp_ui.report import summary

DIRECT = {"raw": ("Raw mean", theme.RAW), "weighted": ("Weighted mean", theme.WEIGHTED)}
_SHARES = ("estimate", "sd", "lower", "upper", "raw", "weighted")
_MOST_ROWS = 20_000
_MOST_GROUPS = 30


def report_html(analysis: Analysis) -> str:
    prepared, table = analysis.prepared, analysis.table()
    groups = [
        analysis.table([name]).rename(columns={name: "group"}).assign(variable=name)
        for name in prepared.groups
        if name != prepared.area and prepared.population[name].nunique() <= _MOST_GROUPS
    ]
    figures = [
        (
            title,
            how,
            figure.to_html(theme.CONFIG, include_plotlyjs=False, full_html=False, validate=False),
        )
        for title, how, figure in _figures(analysis, table)
    ]
    steps = summary.LINKS if analysis.recipe.chain else ("",)
    fits = [
        {
            "step": step,
            "diagnostic": fit.diagnostic,
            "coefficients": _cells(fit.coefficients()),
            "group_sds": _cells(fit.group_sds()),
        }
        for step, fit in zip(steps, analysis.fits, strict=True)
    ]
    by_group = pd.concat(groups).set_index(["variable", "group"]).reset_index() if groups else None
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    return templates.get_template("report.html").render(
        title=summary.title(analysis),
        plotly=get_plotlyjs(),
        overall=_cells(analysis.table([]), _SHARES),
        figures=figures,
        map_notes=analysis.outlines[1],
        estimates=_cells(table, _SHARES),
        groups=None if by_group is None else _cells(by_group, _SHARES),
        prepared=prepared,
        left_out=_cells(prepared.left_out_table()),
        balance=_cells(prepared.balance(), ("sample", "weighted", "population")),
        fits=fits,
        methods=summary.methods(analysis),
        priors=describe_priors(),
        recipe=analysis.recipe.to_json(),
    )


def _figures(analysis: Analysis, table: pd.DataFrame) -> Iterator[tuple[str, str, go.Figure]]:
    area, outlines, answers = (
        analysis.prepared.area,
        analysis.outlines[0],
        analysis.estimates.categories,
    )
    if area and outlines:
        by_area = analysis.table([area]).set_index(area)
        for answer in answers or [None]:
            shown = by_area if answer is None else by_area[by_area["category"] == answer]
            low, high = (shown[end].map(text.percent) for end in ("lower", "upper"))
            scale = scales.share_scale(shown["estimate"])
            notes = "90% interval " + low + " to " + high
            yield (
                "MRP estimate" + (f": {answer}" if answers else ""),
                "Darker means a larger share; point at an area for its interval.",
                area_map(outlines, shown["estimate"], scale, notes=notes, labels=True, height=460),
            )
        if not answers:
            widths = by_area["upper"] - by_area["lower"]
            yield (
                "Width of the 90% interval, in points",
                "Darker areas are less certain.",
                area_map(outlines, widths, scales.width_scale(widths), labels=True, height=460),
            )
    by = list(analysis.estimates.by)
    if not by or len(table) > _MOST_ROWS:
        return
    table = table.assign(label=[" · ".join(map(str, row)) for row in table[by].to_numpy()])
    if answers:
        how = "Each row adds up to 100%."
        colours = scales.answer_colours(len(answers), ordered=analysis.fits[-1].family == "ordered")
        yield "Every answer's share", how, stacked_shares(table, "label", answers, colours)
    else:
        marks = {column: mark for column, mark in DIRECT.items() if column in table}
        yield (
            "Ranked, with 90% intervals",
            "Where two lines overlap a lot, the survey cannot say which of the two is higher.",
            dot_plot(table.sort_values("estimate", ascending=False), "label", marks=marks),
        )


def _cells(table: pd.DataFrame, shares: tuple[str, ...] = ()) -> dict[str, Any]:
    """A table as text for the template, which escapes it."""
    columns = []
    for name, values in table.head(_MOST_ROWS).items():
        if not pd.api.types.is_numeric_dtype(values):
            columns.append(values.astype(str).fillna("").tolist())
        elif name in shares:
            columns.append(values.astype(float).map(text.percent).tolist())
        else:
            digits = 0 if name in ("respondents", "population", "rows") else 3
            columns.append([text.number(value, digits) for value in values])
    return {
        "header": list(table),
        "labels": sum(not pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes),
        "rows": list(zip(*columns, strict=True)),
        "more": max(len(table) - _MOST_ROWS, 0),
    }
