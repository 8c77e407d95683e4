"""Two agencies' downloads that are not plain tables, rewritten as their other downloads are."""

import re
from collections.abc import Iterable

_EUROSTAT_TSV = re.compile(rb"(\w+,)+\w+\\\w+\t")
CENSUS_VIEW = re.compile(rb'"?Label \(Grouping\)')


def unpack_eurostat(content: bytes) -> bytes:
    """The first column of Eurostat's TSV is several, and a flag follows a value: "812 p"."""
    if not _EUROSTAT_TSV.match(content):
        return content
    return re.sub(rb"\\\w+|(?<=[\d:]) [a-z]+(?=[\t\r\n]|$)", b"", content).replace(b",", b"\t")


def turn_census_view(rows: Iterable[list[str]]) -> list[list[str]]:
    """The table shown on data.census.gov has a column an area, and indents its labels to nest them.

    Gives a row an area, and columns such as "Estimate!!Total:!!Male:!!18 to 24 years".
    """
    header, *body = filter(any, rows)
    areas: dict[str, dict[str, str]] = {}
    outline: dict[int, str] = {}
    for label, *values in body:
        indent = len(label) - len(label.lstrip())
        outline = {i: text for i, text in outline.items() if i < indent} | {indent: label.strip()}
        for column, value in zip(header[1:], values, strict=True):
            area, *measure = column.split("!!")
            if value and measure[-1:] in ([], ["Estimate"]):
                name = "!!".join(["Estimate", *measure[:-1], *outline.values()])
                areas.setdefault(area, {})[name] = value
    names = list(dict.fromkeys(name for values in areas.values() for name in values))
    return [["NAME", *names], *([a, *(v.get(n, "") for n in names)] for a, v in areas.items())]
