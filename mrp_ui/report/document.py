"""One HTML file that holds a whole analysis and opens with no network."""

from collections.abc import Iterator
from typing import Any

import jinja2
import pandas as pd
from plotly.offline import get_plotlyjs

from mrp_analysis.analysis import Analysis
from mrp_analysis.trial import Trial
from mrp_core.model.priors import describe_priors
from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.figures.estimates import SHARES, Exhibit, estimate_map, every_answer, ranking, width_map
from mrp_ui.report import summary

_MOST_ROWS = 20_000
_MOST_GROUPS = 30


def report_html(analysis: Analysis) -> str:
    prepared, table = analysis.prepared, analysis.table()
    groups = [
        analysis.table([name]).rename(columns={name: "group"}).assign(variable=name)
        for name in prepared.groups
        if name != prepared.area
        and prepared.survey.get(name, pd.Series()).nunique() <= _MOST_GROUPS
    ]
    figures = [
        (
            title,
            how,
            figure.to_html(theme.CONFIG, include_plotlyjs=False, full_html=False, validate=False),
        )
        for figure, title, how, _ in _exhibits(analysis)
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
        scripts=[get_plotlyjs(), theme.SCRIPT],
        overall=_cells(analysis.table([]), SHARES),
        figures=figures,
        map_notes=analysis.outlines[1],
        estimates=_cells(table, SHARES),
        groups=None if by_group is None else _cells(by_group, SHARES),
        prepared=prepared,
        left_out=_cells(prepared.left_out_table()),
        balance=_cells(prepared.balance(), ("sample", "weighted", "population")),
        fits=fits,
        methods=summary.methods(analysis),
        priors=describe_priors(),
        recipe=None if isinstance(analysis, Trial) else analysis.recipe.to_json(),
    )


def _exhibits(analysis: Analysis) -> Iterator[Exhibit]:
    area, outlines, table = analysis.prepared.area, analysis.outlines[0], analysis.table()
    by, categories = analysis.estimates.by, analysis.fit.categories
    if area and outlines:
        by_area = analysis.table([area])
        for answer in categories:
            exhibit = estimate_map(by_area[by_area["category"] == answer], area, outlines)
            yield exhibit._replace(title=f"{exhibit.title}: {answer}")
        if not categories:
            yield from (build(by_area, area, outlines) for build in (estimate_map, width_map))
    if by and len(table) <= _MOST_ROWS:
        ordered = analysis.fit.family == "ordered"
        yield every_answer(table, by, ordered=ordered) if categories else ranking(table, by)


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
