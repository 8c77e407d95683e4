"""One HTML file that holds a whole analysis and opens with no network."""

from collections.abc import Iterator, Sequence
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
from mrp_ui.saved import Subject, figure_config

_MOST_ROWS = 20_000
_MOST_GROUPS = 30


def report_html(analysis: Analysis, answers: Sequence[str] = ()) -> str:
    prepared, recipe, table = analysis.prepared, analysis.recipe, analysis.table()
    groups = [
        analysis.table([name]).rename(columns={name: "group"}).assign(variable=name)
        for name in prepared.groups
        if name != prepared.area
        and prepared.survey.get(name, pd.Series()).nunique() <= _MOST_GROUPS
    ]
    subject = Subject(
        summary.title(analysis), model=str(recipe.formula), data=str(recipe.files.survey)
    )
    figures = [
        (
            title,
            how,
            figure.to_html(
                figure_config(title, subject),
                include_plotlyjs=False,
                full_html=False,
                validate=False,
            ),
        )
        for figure, title, how, _ in _exhibits(analysis, answers)
    ]
    steps = summary.LINKS if recipe.chain else ("",)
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
        added_up=" + ".join(answers),
        added_up_tables=[
            _cells(analysis.table(by, answers=answers), SHARES) for by in ((), recipe.by) if answers
        ],
        figures=figures,
        map_notes=analysis.outlines.notes,
        estimates=_cells(table, SHARES),
        groups=None if by_group is None else _cells(by_group, SHARES),
        prepared=prepared,
        left_out=_cells(prepared.left_out_table()),
        balance=_cells(prepared.balance(), ("sample", "weighted", "population")),
        fits=fits,
        methods=summary.methods(analysis),
        priors=describe_priors(),
        recipe=None if isinstance(analysis, Trial) else recipe.to_json(),
    )


def _exhibits(analysis: Analysis, answers: Sequence[str]) -> Iterator[Exhibit]:
    area, outlines, table = analysis.prepared.area, analysis.outlines.outlines, analysis.table()
    by, categories = analysis.estimates.by, analysis.fit.categories
    can_rank = by and len(table) <= _MOST_ROWS
    if area and outlines:
        by_area = analysis.table([area])
        if answers:
            yield _of(
                answers, estimate_map(analysis.table([area], answers=answers), area, outlines)
            )
        for answer in categories:
            yield _of(
                [answer], estimate_map(by_area[by_area["category"] == answer], area, outlines)
            )
        if not categories:
            yield from (build(by_area, area, outlines) for build in (estimate_map, width_map))
    if can_rank and answers:
        yield _of(answers, ranking(analysis.table(answers=answers), by))
    if can_rank:
        ordered = analysis.fit.family == "ordered"
        yield every_answer(table, by, ordered=ordered) if categories else ranking(table, by)


def _of(answers: Sequence[str], exhibit: Exhibit) -> Exhibit:
    return exhibit._replace(title=f"{exhibit.title}: {' + '.join(answers)}")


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
        "header": list(map(text.heading, table)),
        "labels": sum(not pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes),
        "rows": list(zip(*columns, strict=True)),
        "more": max(len(table) - _MOST_ROWS, 0),
    }
