import io
import zipfile

import pytest

OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def cell(value):
    """None is a covered cell, and a pair is a value with the number of rows that it spans."""
    if value is None:
        return "<table:covered-table-cell/>"
    value, rows = value if isinstance(value, tuple) else (value, 1)
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return (
        f'<table:table-cell table:number-rows-spanned="{rows}" office:value-type={kind}>'
        f"<text:p>{value}</text:p></table:table-cell>"
    )


@pytest.fixture
def ods_bytes():
    def write(rows):
        spaces = " ".join(
            f'xmlns:{n}="{OPEN_DOCUMENT}:{n}:1.0"' for n in ("office", "table", "text")
        )
        body = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in rows)
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            archive.writestr(
                "content.xml",
                f"<office:document-content {spaces}><office:body><office:spreadsheet>"
                f'<table:table table:name="Data">{body}</table:table>'
                "</office:spreadsheet></office:body></office:document-content>",
            )
        return buffer.getvalue()

    return write
