"""Tables as agencies publish them, with a column for each level or combination, made long."""

from collections.abc import Iterator, Mapping
from itertools import groupby

import numpy as np
import pandas as pd

from mrp_core.errors import listed
from mrp_data.files.labels import as_number
from mrp_data.files.limits import check_limit
from mrp_data.files.table import Table
from mrp_data.matching.counts import SHARE_WORDS, is_whole, words_of
from mrp_data.matching.headers import UNNAMED, is_aside, read_headers
from mrp_data.matching.margins import COUNT
from mrp_data.matching.subtotals import is_sum
from mrp_data.matching.wordings import kind_of
from mrp_data.meaning.words import is_place

ColumnBlock = dict[
    str, dict[str, str]
]  # the columns of one joint table: column -> variable -> level
# The Census Bureau's summary levels, with which a GEO_ID starts.
_SUMMARY_LEVELS = {"040": "state", "050": "county", "140": "tract", "500": "cd"}


def unfold(table: Table) -> tuple[Table, int]:
    """The table with a row for each count, and how many joint tables it had side by side."""
    table.load(table.columns)
    questions = {column: table.codebook(column).question for column in table.columns}
    titles = {c: question if "!!" in question else c for c, question in questions.items()}
    aside = {column for column in titles if is_aside(titles[column])}
    numeric = [c for c in titles if c not in aside and table.is_numeric(c)]
    headers = read_headers({column: titles[column] for column in numeric})
    totals = [column for column in numeric if not headers[column]]
    shares = {column for column in numeric if words_of(titles[column]) & SHARE_WORDS}
    if any(headers[c].keys() - {UNNAMED} for c in numeric if c not in shares):
        aside |= {column for column in shares if headers[column].keys() - {UNNAMED}}
    headers = {c: levels for c, levels in headers.items() if levels and c not in aside}
    headings = {titles[column].rpartition("!!")[0].rstrip(":") for column in headers}
    aside |= {column for column in headers if titles[column].rstrip(":") in headings}
    headers = {column: levels for column, levels in headers.items() if column not in aside}
    if len(headers) < 2:
        return table, 0
    people = [column for column in totals if column not in shares]
    whole = table.numbers(people[0], are_counts=True) if people else None
    counts, blocks = _blocks(table, headers, whole)
    # A table by fewer variables adds nothing to one by more.
    blocks = [b for b in blocks if not any(_variables(b) < _variables(other) for other in blocks)]
    if not blocks:
        return table, 0
    others = [c for c in table.label_columns() if c not in {*aside, *totals, *counts}]
    headers = {column: levels for block in blocks for column, levels in block.items()}
    return _long(table, others, headers, counts), len(blocks)


def _variables(block: ColumnBlock) -> set[str]:
    return set().union(*block.values())


def _blocks(
    table: Table, headers: ColumnBlock, whole: np.ndarray | None
) -> tuple[dict[str, np.ndarray], list[ColumnBlock]]:
    """The sets of columns that each split the areas' people. Other columns are predictors."""
    by_variables: dict[frozenset[str], ColumnBlock] = {}
    for column, levels in headers.items():
        by_variables.setdefault(frozenset(levels), {})[column] = levels
    bare = by_variables.pop(frozenset([UNNAMED]), {})
    names = (c for c in table.columns if is_place(c) or not table.is_numeric(c))
    has_row_an_area = any(table.level_count(c) == table.rows for c in names)
    counts: dict[str, np.ndarray] = {}
    blocks: list[ColumnBlock] = []

    def accept(block: ColumnBlock) -> None:
        values = np.array([table.numbers(column, are_counts=True) for column in block])
        sums = np.nansum(values, axis=0)
        if len(block) < 2 or np.nanmin(values) < 0:
            return
        is_share = is_whole(sums) and (whole is None or not is_sum(whole, values))
        if not has_row_an_area and (is_share or (whole is not None and not is_sum(whole, values))):
            return  # a long table, with facts about its areas
        if not is_share and np.nanmax(values) <= 100 and (values % 1 > 0).any():
            return  # some shares, but not all
        if is_share and whole is not None:
            values = values / sums * whole
        counts.update(zip(block, values, strict=True))
        blocks.append(_named(block, len(blocks) + 1))

    for block in by_variables.values():
        ages = [levels["age"] for levels in block.values() if "age" in levels]
        if not 0 < len(ages) < 10 or None in map(as_number, ages):  # 1, 2 and 3 are no ages
            accept(block)
    size = np.sum([counts[c] for c in blocks[0]], axis=0) if whole is None and blocks else whole
    for block in _runs(table, bare, size):
        accept(block)
    return counts, blocks


def _runs(table: Table, bare: ColumnBlock, whole: np.ndarray | None) -> Iterator[ColumnBlock]:
    """Among columns named only by a level, each run that is known or adds up to everyone."""
    if bare and all("!!" in table.codebook(column).question for column in bare):
        yield bare
        return
    rest = {column: table.numbers(column, are_counts=True) for column in bare}
    columns, start = list(rest), 0
    sizes = [np.nansum(values) for values in rest.values()]
    while whole is not None and start < len(columns):
        end = start + 1 + int(np.abs(np.cumsum(sizes[start:]) - np.nansum(whole)).argmin())
        names = columns[start:end]
        is_near = len(names) > 1 and np.isclose(sum(sizes[start:end]), np.nansum(whole), rtol=0.01)
        if is_near and is_sum(np.nan_to_num(whole), np.nan_to_num([rest[c] for c in names])):
            yield {column: bare[column] for column in names}
            del columns[start:end], sizes[start:end]
        else:
            start += 1
    for kind, run in groupby(columns, lambda column: kind_of([column])):
        names = list(run)
        sums = np.sum([rest[column] for column in names], axis=0)
        is_everyone = whole is None or is_whole(sums) or np.nansum(sums) > 0.5 * np.nansum(whole)
        if kind and is_everyone:
            yield {column: bare[column] for column in names}


def _named(block: ColumnBlock, number: int) -> ColumnBlock:
    """Name a variable after its levels' common start, or after what they are."""
    labels = [levels[UNNAMED] for levels in block.values() if UNNAMED in levels]
    starts = {"".join(label.partition("_")[:2]) for label in labels}
    start = starts.pop() if len(starts) == 1 and "_" in labels[0] else ""
    lasts = [label[len(start) :].rpartition(": ")[2] for label in labels]
    name = start.rstrip("_") or kind_of(lasts) or f"group {number}"
    return {
        column: {v or name: level if v else level[len(start) :] for v, level in levels.items()}
        for column, levels in block.items()
    }


def _long(
    table: Table, others: list[str], headers: ColumnBlock, counts: Mapping[str, np.ndarray]
) -> Table:
    check_limit(table.name, table.rows * len(headers), "cells")
    areas = pd.DataFrame({c: table.labels(c) for c in others}, index=range(table.rows))
    areas, notes = _census_areas(areas, table.name)
    levels = pd.DataFrame(list(headers.values())).astype("category")
    rows, columns = np.divmod(np.arange(len(areas) * len(headers)), len(headers))
    frame = areas.drop(columns=levels.columns, errors="ignore").iloc[rows].reset_index(drop=True)
    frame[list(levels)] = levels.iloc[columns].reset_index(drop=True)
    frame[COUNT] = np.column_stack([counts[column] for column in headers])[areas.index].ravel()
    long = Table.from_frame(frame, table.name)
    long.decimal_comma_is_likely = table.decimal_comma_is_likely
    read = f"{table.name}: {len(headers):,} columns are read as counts by {listed(levels, 8)}."
    long.notes += [*table.notes, read, *notes]
    return long


def _census_areas(areas: pd.DataFrame, name: str) -> tuple[pd.DataFrame, list[str]]:
    """Name data.census.gov's areas by kind and FIPS code, and keep only the commonest kind."""
    if "GEO_ID" not in areas or not areas["GEO_ID"].str.fullmatch(r"\d{3}\w{4}US\w*").all():
        return areas, []
    kinds = areas["GEO_ID"].str[:3]
    kind = kinds.mode().iloc[-1]
    areas = areas[kinds == kind]
    codes = areas.pop("GEO_ID").str[9:]
    names = areas.pop("NAME") if kind == "040" and "NAME" in areas else codes
    areas = areas.assign(**{_SUMMARY_LEVELS.get(kind, "geoid"): names})
    others = (kinds != kind).sum()
    return areas, [f"{name}: areas of another kind left out: {others:,}."] if others else []
