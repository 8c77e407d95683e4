"""A result as a file: a table, a workbook, a report or its figures."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mrp_analysis.analysis import Analysis
from mrp_analysis.poll import Poll
from mrp_core.errors import InputError, listed
from mrp_data.files.writing import check_destination, write_files
from mrp_ui.export import ENDINGS, table_bytes, workbook_bytes
from mrp_ui.report import summary

RESULT_ENDINGS = (".html", ".zip", *ENDINGS)
_BALANCE = "Sample and population"


def write_report(analysis: Analysis | Poll, path: str | Path, answers: Sequence[str] = ()) -> None:
    """Write an analysis, or a poll of several questions, as one HTML file that opens offline.

    Another ending gives another file: `.xlsx` a workbook, `.zip` the figures as PNG images for
    slides, and `.csv` the table. `answers` are also shown added up, as "agree or strongly agree".

    >>> import mrp_core as mrp
    >>> trial = mrp.run_trial(mrp.load_dataset("cces-2016"), "liberal", size=1000)
    >>> mrp.write_report(trial, "report.html")
    """
    check_destination(path, RESULT_ENDINGS)
    write_files({path: result_bytes(analysis, Path(path).suffix, answers)})


def result_bytes(result: Analysis | Poll, ending: str, answers: Sequence[str] = ()) -> bytes:
    """A report, its figures or a workbook also give the total of several `answers`."""
    if isinstance(answers, str) or len(answers) < 2:  # each answer is shown by itself anyway
        answers = ()
    analyses = list(result.analyses.values()) if isinstance(result, Poll) else [result]
    if answers and not any(summary.to_add_up(each, answers) for each in analyses):
        known = listed(dict.fromkeys(name for each in analyses for name in each.fit.categories), 20)
        raise InputError(
            f"No question has all of {listed(answers)}. Answers to add up: {known or 'none'}."
        )
    match ending.lower():  # Plotly and Matplotlib are slow to import
        case ".html":
            from mrp_ui.report.document import report_html

            return report_html(result, answers).encode()
        case ".zip":
            from mrp_ui.report.images import images_zip

            return images_zip(result, answers)
        case ".xlsx":
            if isinstance(result, Poll):
                return workbook_bytes(_poll_sheets(result, answers))
            sheets = {"Estimates": result.table()} | _details(result, answers)
            return workbook_bytes(sheets | {_BALANCE: result.prepared.balance()})
    return table_bytes(result.table(), ending)


def _details(analysis: Analysis, answers: Sequence[str]) -> dict[str, pd.DataFrame]:
    sheets, prepared = {}, analysis.prepared
    if summary.to_add_up(analysis, answers):
        added_up = analysis.table(answers=answers)
        sheets["Answers added up"] = added_up.assign(answers=" + ".join(answers))
    if analysis.recipe.election:
        sheets |= {"Seats": analysis.seats(), "Chances": analysis.win_probabilities()}
    if analysis.period and prepared.has_sizes:
        sheets["Trend"] = analysis.table([analysis.period])
    if analysis.period:
        by = summary.groups_of(analysis)
        start, end = summary.ends(analysis)
        sheets["Change"] = summary.change(analysis, by).assign(**{"from": start, "to": end})
    notes = pd.DataFrame({"methods": [summary.methods(analysis), *prepared.notes]})
    return sheets | {"Rows left out": prepared.left_out_table(), "Methods": notes}


def _poll_sheets(poll: Poll, answers: Sequence[str]) -> dict[str, pd.DataFrame]:
    """Long sheets with a `question` column. The sample is that of the question most answered."""
    fullest = max(poll.analyses, key=lambda name: len(poll[name].prepared.survey))
    sheets = {"Overview": summary.dated_overview(poll)} if poll[fullest].prepared.has_sizes else {}
    sheets["Estimates"] = poll.table()
    if failures := [(name, str(error)) for name, error in poll.failures.items()]:
        sheets["Not fitted"] = pd.DataFrame(failures, columns=["question", "reason"])
    parts = {name: _details(analysis, answers) for name, analysis in poll.analyses.items()}
    parts[fullest][_BALANCE] = poll[fullest].prepared.balance()
    for title in dict.fromkeys(title for part in parts.values() for title in part):
        tables = {name: part[title] for name, part in parts.items() if title in part}
        sheets[title] = pd.concat(tables, names=["question"]).reset_index(level=0)
    return sheets
