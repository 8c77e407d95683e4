"""Files to tables, all from memory. A format is a function in `READERS`, under its endings."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath

import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.files.content import (
    find_part,
    gunzip,
    open_zip,
    reading,
    split_part,
    zip_members,
)
from mrp_data.files.delimited import read_delimited
from mrp_data.files.labelled import read_spss, read_stata
from mrp_data.files.limits import check_limit
from mrp_data.files.parquet import read_parquet
from mrp_data.files.spreadsheet import sheets
from mrp_data.files.table import Table, UnreadTable


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a survey or population file; `book.xlsx#Wave 2` picks a sheet.

    Labelled codes become ordered Categoricals, and text unordered ones. Labels such as "None", "NA"
    and "01001" stay as they are. For SPSS and Stata, `attrs["questions"]` holds each column's
    wording, and `attrs["codes"]` the code of each of its labels.

    >>> mrp.write_example(".")
    >>> mrp.read_table("poll.sav").attrs["questions"]["vote"]
    'Vote for president'
    """
    return open_table(Path(path).name, file_bytes(path)).to_frame()


def file_bytes(path: str | Path) -> bytes:
    file = Path(split_part(path)[0])
    try:
        check_limit(file.name, file.stat().st_size / 1e6, "megabytes unpacked")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {str(file)!r}: {error.strerror}.") from error


def open_table(name: str, content: bytes) -> Table:
    """The table in a file's content. The ending of its name says what kind of file it is."""
    file, part = split_part(name)
    if (ending := _ending(file)) not in TABLE_ENDINGS:
        raise InputError(f"Cannot read {name}: its name must end with {', '.join(TABLE_ENDINGS)}.")
    if not content:
        raise InputError(f"{name} is empty.")
    with reading(name):
        if ending in READERS:
            table = READERS[ending](name, content)
        elif part:
            parts = CONTAINERS[ending](file, content)
            table = parts[find_part(file, part, parts)].read(name)
        else:
            table = _largest(name, CONTAINERS[ending](name, content))
    table.fetch = reading(name)(table.fetch)  # damage may show only when a column is used
    return table


def list_parts(name: str, content: bytes) -> list[str]:
    """The visible sheets of a workbook, or the tables in a zip file."""
    if (ending := _ending(name)) not in CONTAINERS:
        return []
    with reading(name):
        parts = CONTAINERS[ending](name, content)
    return [title for title, part in parts.items() if not part.is_hidden]


def _ending(name: str) -> str:
    return PurePath(name).suffix.lower()


def _largest(name: str, parts: dict[str, UnreadTable]) -> Table:
    """The largest visible part, unless another could stand in for it unnoticed."""
    sizes = {title: part.size() for title, part in parts.items() if not part.is_hidden}
    if not any(sizes.values()):
        raise InputError(f"{name} has no rows of data.")
    largest = max(sizes, key=sizes.__getitem__)
    table = parts[largest].read(name)
    others = [title for title, size in sizes.items() if size and title != largest]
    alike = []
    for title in others:
        with suppress(InputError):  # a page of notes need not be a table
            if set(parts[title].read(name).columns) == set(table.columns):
                alike.append(title)
    if alike:
        raise InputError(
            f"In {name}, {listed([largest, *alike])} have the same columns. Name one, as in "
            f"'{name}#{largest}'."
        )
    if others:
        table.notes.append(
            f"{name}: its largest table is used, {largest!r}. For another, name it, as in "
            f"'{name}#{others[0]}'."
        )
    return table


def _gzipped(name: str, content: bytes) -> Table:
    inner = _ending(PurePath(name).stem)
    if inner in CONTAINERS:
        return _largest(name, CONTAINERS[inner](name, gunzip(name, content)))
    return READERS.get(inner, read_delimited)(name, gunzip(name, content))


def _zipped(name: str, content: bytes) -> dict[str, UnreadTable]:
    archive = open_zip(name, content)

    def member(path: str) -> UnreadTable:
        # Agencies pack their notes as .txt, and these can be longer than the table.
        size = 1 if _ending(path) == ".txt" and has_others else archive.getinfo(path).file_size
        return UnreadTable(
            lambda name: READERS[_ending(path)](name, archive.read(path)), lambda: size
        )

    if not (members := zip_members(archive, READERS)):
        raise InputError(f"{name} holds no file whose name ends with {', '.join(READERS)}.")
    has_others = any(_ending(path) != ".txt" for path in members.values())
    return {title: member(path) for title, path in members.items()}


READERS: dict[str, Callable[[str, bytes], Table]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], read_delimited),
    **dict.fromkeys([".sav", ".zsav"], read_spss),
    ".dta": read_stata,
    ".parquet": read_parquet,
    ".gz": _gzipped,
}
# Formats that can hold several tables.
CONTAINERS: dict[str, Callable[[str, bytes], dict[str, UnreadTable]]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], sheets),
    ".zip": _zipped,
}
TABLE_ENDINGS = (*READERS, *CONTAINERS)
