"""An analysis as a file: a table, a workbook or a report."""

import pandas as pd

from mrp_analysis.analysis import Analysis
from mrp_ui.export import table_bytes, workbook_bytes
from mrp_ui.report import summary


def result_bytes(analysis: Analysis, ending: str) -> bytes:
    if ending.lower() == ".html":
        from mrp_ui.report.document import report_html  # Plotly is slow to import

        return report_html(analysis).encode()
    if ending.lower() != ".xlsx":
        return table_bytes(analysis.table(), ending)
    notes = [summary.methods(analysis), *analysis.prepared.notes]
    return workbook_bytes(
        {
            "Estimates": analysis.table(),
            "Sample and population": analysis.prepared.balance(),
            "Rows left out": analysis.prepared.left_out_table(),
            "Methods": pd.DataFrame({"methods": notes}),
        }
    )
