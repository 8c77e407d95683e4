"""Which of a table's rows are its header, and which are loose text above or below it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

import numpy as np

from mrp_core.errors import InputError
from mrp_data.files.labels import as_number, is_blank, is_declined

Row = list[str]
# What survey tools write under a name when they have nothing to add.
_FILLER = re.compile(r'(Open-Ended )?Response|\{"ImportId".*')
# Or what the Census Bureau writes there: "Estimate!!Total:!!Male:".
_UNDER_NAMES = re.compile(_FILLER.pattern + r"|(Estimate|Margin of Error|Percent)?!![A-Z].*")
# Eurostat names the columns of labels in a row of their own: "GEO (Labels)".
_DIMENSION = re.compile(r"[A-Z][A-Z_\d]+ \(\w+\)")
_CREDIT = re.compile(r"(sources?|notes?|quelle|fuente|fonte|bron)\s*:", re.IGNORECASE)
_PROSE = re.compile(r"[-*#_=©†‡(\[]|.*:(\s|$)|(\S+\s+){5}")
_MARK = re.compile(r"(?i)-|\.{2,3}|[<>] ?[\d.]+|[\d.,]*[*†]+|\([a-z]\)|suppressed|no data")
_MOST_HEADER_ROWS = 5


@dataclass(frozen=True)
class Header:
    rows: range
    names: list[str]
    descriptions: list[str]
    has_flags: bool  # whether an unnamed column only annotates the one before it


def filled(row: Sequence[str]) -> list[str]:
    return [value for value in row if value]


def is_setting(row: Row) -> bool:
    """Whether a row says what the whole table is of: "Units :", "Persons"."""
    values = filled(row)
    return len(values) == 2 and values[0].endswith(":") and not values[1].endswith((":", "?"))


def find_header(name: str, head: list[Row], width: int) -> Header:
    """The header among a file's first rows, whose values have no spaces round them."""
    if sum(map(any, head)) < 2:
        raise InputError(f"{name} has no rows of data.")
    rows = [(row + [""] * width)[:width] for row in head]
    dimensions = next((i for i, row in enumerate(rows) if _names_dimensions(row)), 0)
    if has_flags := dimensions > 0 and any(rows[dimensions - 1]):
        main = last = dimensions - 1
    else:
        main = last = _main_row(head, width)
    if len(head[main]) == width - 1 and any(row[-1] for row in rows[main + 1 :]):
        rows[main] = ["", *head[main]]  # R writes no name above its row names

    top = main
    if has_flags or len(set(filled(rows[main]))) < width:
        while top > 0 and any(rows[top - 1][1:]) and not is_setting(rows[top - 1]):
            top -= 1
    below = [index for index in range(main + 1, len(rows)) if any(rows[index])]
    stub: Row = []
    for place, index in enumerate(below[: min(_MOST_HEADER_ROWS, len(below) - 1)]):
        # The second row may be more header, so it is no guide to the data.
        data = _paragraph(rows[below[max(1, place)] + 1 :])
        row = rows[index]
        if _is_stub(row, rows[top : last + 1]):
            stub = row
        elif not (_describes(row, data) or (not row[0] and _divides(row, rows[last]))):
            break
        last = index
        if stub:
            break
    block = rows[top : last if stub else last + 1]
    names, descriptions = _names(block, main - top, keep_all=has_flags)
    names = [given or name for given, name in zip(stub or names, names, strict=True)]
    return Header(range(top, last + 1), names, descriptions, has_flags)


def count_footer(ending: Sequence[Row], above: list[Row], data: list[Row], between: bool) -> int:
    """How many of a table's last rows, given from the last up, are notes and not data.

    `above` has the rows over the header, which come again `between` the blocks of a long table.
    """
    width = max(map(len, data), default=0)
    opening = _paragraph(data)
    has_numbers = 2 * sum(map(_has_number, opening)) > len(opening)
    seen = Counter(cell for row in data if len(row) == width for cell in enumerate(row))
    titles = {filled(row)[0] for row in above if any(row)}
    count = 0
    for place, row in enumerate(ending if width > 1 else (), 1):
        values = filled(row)
        is_prose = bool(values and _PROSE.match(values[0]))
        is_new = all(seen[cell] <= 1 for cell in enumerate(row) if cell[1])
        is_credit = is_prose and is_new and len(values) < max(width, 3) and _CREDIT.match(values[0])
        is_certain = not values or is_credit or (between and values[0] in titles)
        is_sparse = len(values) == 1 or (len(values) == 2 and has_numbers)
        is_numbered = width > 2 and len(values) == 2 and bool(_PROSE.match(values[1]))
        is_note = is_sparse and is_new and (is_numbered or not _has_number(row))
        if not (is_certain or is_note or (is_prose and is_new and len(row) < width)):
            break
        if is_certain or is_prose or between:
            count = place
    return count


def block_labels(headings: list[list[Row]]) -> dict[str, list[str]]:
    """What tells apart the blocks of a table, from the rows above each: {"Sex": ["Male", ...]}."""
    lines = [[filled(row) for row in rows if any(row)] for rows in headings]
    settings = [{v[0].rstrip(" :"): v[1] for v in block if len(v) == 2} for block in lines]
    titles = [{"table": block[-1][0]} if block else {} for block in lines]
    for found in (settings, titles):
        shared = [key for key in found[0] if all(key in block for block in found)]
        labels = {key: [block[key] for block in found] for key in shared}
        if differing := {key: values for key, values in labels.items() if len(set(values)) > 1}:
            return differing
    return {}


def _paragraph(rows: list[Row]) -> list[Row]:
    """The first rows that hold anything, as far as the next empty one."""
    return list(takewhile(any, dropwhile(lambda row: not any(row), rows)))


def _is_number(value: str) -> bool:
    return as_number(re.sub(r"(?<=\d)[,.\s'](?=\d)|\s?%$", "", value)) is not None


def _has_number(row: Row) -> bool:
    return any(map(_is_number, row))


def _names_dimensions(row: Row) -> bool:
    return bool(row[0] and not row[-1]) and all(map(_DIMENSION.fullmatch, filled(row)))


def _main_row(head: list[Row], width: int) -> int:
    """The first row that names most columns. A title, or a row of group names, fills fewer."""
    counts = [len(filled(row)) for row in head]
    usual = min(np.quantile(np.repeat(counts, counts), 0.75, method="higher"), width)

    def names_most(row: Row) -> bool:
        named = len(filled(row))
        leaves_first_blank = len(row) == width - 1 or not any(row[:1])
        return named + leaves_first_blank >= 0.8 * usual and named >= min(2, usual)

    for index in range(_preamble_length(head), len(head) - 1):
        row, following = head[index : index + 2]
        # A title with a comma in it is as short as a header above R's row names.
        rest = head[index + 2 :]
        is_over_header = any(following) and (len(following) < width or _describes(following, rest))
        if names_most(row) and not (len(row) < width and (is_over_header or is_setting(row))):
            return index
        both = [upper or lower for upper, lower in zip(row, following, strict=False)]
        is_upper_half = counts[index] >= 2 and names_most(both) and not names_most(following)
        if is_upper_half and _describes(following, rest):
            return index
    return next(index for index, row in enumerate(head) if names_most(row))


def _preamble_length(head: list[Row]) -> int:
    """Paragraphs of names and values above a table could be taken for a narrow one."""
    length = start = 0
    for index, row in enumerate(head):
        if len(filled(row)) > 2:
            break
        if any(row):
            continue
        paragraph, start = head[start:index], index + 1
        if len(paragraph) < 2 or 2 * sum(map(_has_number, paragraph)) >= len(paragraph):
            continue
        header, *rest = head[start:] or [[]]
        data = _paragraph(rest)
        stands_alone = bool(data) and not any(rest[0])  # as Nomis's does, which may be a year
        is_header = len(filled(header)) > 1 and (stands_alone or _describes(header, data))
        keys = [tuple(row[:1]) for row in [*paragraph, header, *data[:1]]]
        if is_header and len(set(keys)) == len(keys) and any(map(_has_number, data)):
            length = start
    return length


def _is_stub(row: Row, header: list[Row]) -> bool:
    """Whether a row only names the columns of labels, under a header of the other columns."""
    count = len(filled(row))
    is_leading = count < len(row) and all(row[:count]) and not _has_number(row)
    has_groups = len(header) > 1 and len(set(filled(header[0][1:]))) < len(row) - 1
    return _names_dimensions(row) or (is_leading and has_groups)


def _describes(row: Row, data: list[Row]) -> bool:
    """Whether a row has only words of its own, unlike the rows of data under it."""
    columns = list(zip(*(other for other in data if len(other) == len(row)), strict=True))
    cells = list(zip(row, columns or [()] * len(row), strict=True))
    if any(_UNDER_NAMES.fullmatch(value) and value not in column for value, column in cells):
        return True
    # A ticked box holds its own name, so that says nothing either way.
    own = [(value, column) for value, column in cells if value and set(column) != {value, ""}]
    if any(_is_number(value) or is_declined(value) or value in column for value, column in own):
        return False
    words = [(value, column) for value, column in own if value == "-" or not is_blank(value)]
    # A mark in place of a number does not make a header of a row that has a label of its own.
    titles = [(v, under) for v, under in words if not _MARK.fullmatch(v) or row[0] in ("", v)]
    over_numbers = any(2 * sum(map(_is_number, under)) > len(filled(under)) for _, under in titles)
    asks = 2 * sum(value.endswith("?") for value, _ in words) > len(row)
    repeats = len(data) >= 10 and len({value for value, _ in words}) < len(words)
    return over_numbers or asks or repeats


def _divides(row: Row, upper: Row) -> bool:
    """Whether a row is filled just where the one above repeats a name: years under each sex."""
    uses = Counter(filled(upper))
    return all(bool(value) == (uses[name] > 1) for value, name in zip(row, upper, strict=True))


def _names(block: list[Row], main: int, keep_all: bool) -> tuple[list[str], list[str]]:
    """Each column's name and description. A name that others share takes in the other rows."""
    spread = [_spread(row, block[index + 1 :]) for index, row in enumerate(block)]
    uses = Counter(spread[main])
    names, descriptions = [], []
    for cells in zip(*spread, strict=True):
        own = cells[main]
        words = [cell for cell in dict.fromkeys(cells) if cell and not _FILLER.fullmatch(cell)]
        is_enough = own in words and uses[own] == 1 and not keep_all
        names.append(own if is_enough else ": ".join(words) or own)
        descriptions.append(next((word for word in words if is_enough and word != own), ""))
    said = Counter(descriptions)
    return names, [text if said[text] == 1 else "" for text in descriptions]


def _spread(row: Row, lower: list[Row]) -> Row:
    """A group's name is written once, over the first of the columns that lower rows name."""
    spread, group = [], ""
    for column, value in enumerate(row):
        group = value or group
        spread.append(group if any(other[column] for other in lower) else value)
    return spread
