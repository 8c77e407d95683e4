"""An analysis as a file: a table, a workbook or a report."""

from collections.abc import Sequence

import pandas as pd

from mrp_analysis.analysis import Analysis
from mrp_ui.export import table_bytes, workbook_bytes
from mrp_ui.report import summary


def result_bytes(analysis: Analysis, ending: str, answers: Sequence[str] = ()) -> bytes:
    """A report or a workbook also gives the total of several `answers`."""
    answers = answers if len(answers) > 1 else ()
    if ending.lower() == ".html":
        from mrp_ui.report.document import report_html  # Plotly is slow to import

        return report_html(analysis, answers).encode()
    if ending.lower() != ".xlsx":
        return table_bytes(analysis.table(), ending)
    notes = [summary.methods(analysis), *analysis.prepared.notes]
    added_up = analysis.table(answers=answers).assign(answers=" + ".join(answers))
    return workbook_bytes(
        {
            "Estimates": analysis.table(),
            **({"Answers added up": added_up} if answers else {}),
            "Sample and population": analysis.prepared.balance(),
            "Rows left out": analysis.prepared.left_out_table(),
            "Methods": pd.DataFrame({"methods": notes}),
        }
    )
