"""A sparse Cholesky factorisation of one pattern for many values of the group SDs at once.

The last axis of every array is the draw, so the innermost loops are plain vector arithmetic.
Parameters with the fewest neighbours go first, which eliminates nested terms innermost first and
leaves only a small dense corner. See Davis (2006), Direct Methods for Sparse Linear Systems, ch. 4.
"""

from typing import NamedTuple

import numpy as np

from mrp_core.compiled import kernel
from mrp_core.errors import InputError

MOST_ENTRIES = 2_000_000
MOST_OPERATIONS = 300_000_000


class Pattern(NamedTuple):
    """Where the factor is not zero. Column j is a run of entries, its diagonal first."""

    order: np.ndarray
    """The parameter that each column stands for."""
    columns: np.ndarray
    """`[cell, slot]`: the design, by column."""
    use_starts: np.ndarray
    use_cells: np.ndarray
    use_slots: np.ndarray
    """For each column, a run of the cells and slots in which it appears."""
    starts: np.ndarray
    rows: np.ndarray
    row_starts: np.ndarray
    row_entries: np.ndarray
    row_columns: np.ndarray
    """For each row, a run of its entries left of the diagonal, and their columns."""


def analyse(positions: np.ndarray, size: int) -> Pattern:
    """The pattern for parameters that meet in the cells `positions[cell, slot]`."""
    degrees = np.zeros(size, np.int64)
    _count_neighbours(positions, *_uses(positions, size)[:2], degrees, np.full(size, -1))
    order = np.argsort(degrees, kind="stable")
    columns = np.argsort(order).astype(np.uint32)[positions]
    uses = _uses(columns, size)

    def walk(next_entry: np.ndarray, entries: int) -> tuple[np.ndarray, ...]:
        found = (np.zeros(size + 1, np.int64), *np.empty((3, entries), np.uint32))
        _walk_rows(columns, *uses[:2], next_entry, *found, *np.full((2, size), -1))
        return found

    lengths = np.ones(size, np.int64)
    walk(lengths, 0)
    if lengths.sum() > MOST_ENTRIES or (lengths**2).sum() / 2 > MOST_OPERATIONS:
        raise InputError(
            "The model crosses too many levels for the fast engine. Take out one of the terms "
            "with the most levels, or use the PyMC engine."
        )
    starts = np.concatenate([[0], lengths.cumsum()])
    row_starts, rows, row_entries, row_columns = walk(starts[:-1] + 1, starts[-1])
    rows[starts[:-1]] = np.arange(size)
    return Pattern(order, columns, *uses, starts, rows, row_starts, row_entries, row_columns)


def _uses(columns: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts = np.concatenate([[0], np.bincount(columns.ravel(), minlength=size).cumsum()])
    cells, slots = np.empty((2, columns.size), np.uint32)
    _list_uses(columns, starts.copy(), cells, slots)
    return starts, cells, slots


@kernel
def _list_uses(
    columns: np.ndarray, next_use: np.ndarray, cells: np.ndarray, slots: np.ndarray
) -> None:
    for cell in range(columns.shape[0]):
        for slot in range(columns.shape[1]):
            use = next_use[columns[cell, slot]]
            cells[use], slots[use] = cell, slot
            next_use[columns[cell, slot]] = use + 1


@kernel
def _count_neighbours(
    columns: np.ndarray,
    use_starts: np.ndarray,
    use_cells: np.ndarray,
    degrees: np.ndarray,
    last_met: np.ndarray,
) -> None:
    for column in range(len(degrees)):
        degree = 0
        for use in range(use_starts[column], use_starts[column + 1]):
            for slot in range(columns.shape[1]):
                other = columns[use_cells[use], slot]
                degree += last_met[other] != column
                last_met[other] = column
        degrees[column] = degree


@kernel
def _walk_rows(
    columns: np.ndarray,
    use_starts: np.ndarray,
    use_cells: np.ndarray,
    next_entry: np.ndarray,
    row_starts: np.ndarray,
    rows: np.ndarray,
    row_entries: np.ndarray,
    row_columns: np.ndarray,
    parent: np.ndarray,
    last_met: np.ndarray,
) -> None:
    """Find each row's entries by climbing the elimination tree. With no room, only count them."""
    found = 0
    for row in range(len(parent)):
        if found > MOST_ENTRIES:
            return
        for use in range(use_starts[row], use_starts[row + 1]):
            for slot in range(columns.shape[1]):
                column = np.int64(columns[use_cells[use], slot])
                while (column < row) & (last_met[column] != row):
                    last_met[column] = row
                    if len(rows):
                        rows[next_entry[column]] = row
                        row_entries[found], row_columns[found] = next_entry[column], column
                    next_entry[column] += 1
                    found += 1
                    if parent[column] < 0:
                        parent[column] = row
                    column = parent[column]
        row_starts[row + 1] = found


@kernel
def assemble(
    pattern: Pattern,
    values: np.ndarray,
    axis_of_slot: np.ndarray,
    curvature: np.ndarray,
    pull: np.ndarray,
    entries: np.ndarray,
    right_side: np.ndarray,
) -> None:
    """Fill in X'WX on the pattern and X'h, from each cell's curvature W and pull h."""
    columns, starts, rows = pattern.columns, pattern.starts, pattern.rows
    use_starts, use_cells, use_slots = pattern.use_starts, pattern.use_cells, pattern.use_slots
    work = np.empty(len(right_side))
    for column in range(len(right_side)):
        work[column] = 0
    for column in range(len(right_side)):
        for entry in range(starts[column], starts[column + 1]):
            work[rows[entry]] = 0
        total = 0.0
        for use in range(use_starts[column], use_starts[column + 1]):
            cell = use_cells[use]
            value, axis = values[cell, use_slots[use]], axis_of_slot[use_slots[use]]
            total += value * pull[cell, axis]
            for slot in range(columns.shape[1]):
                weight = curvature[cell, axis, axis_of_slot[slot]]
                work[columns[cell, slot]] += value * weight * values[cell, slot]
        right_side[column] = total
        for entry in range(starts[column], starts[column + 1]):
            entries[entry] = work[rows[entry]]


@kernel
def factorise(pattern: Pattern, entries: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    """The factor `[entry, draw]` of `entries` plus `diagonal[column, draw]`, diagonal inverted."""
    starts, rows = pattern.starts, pattern.rows
    row_starts, row_entries, row_columns = (
        pattern.row_starts,
        pattern.row_entries,
        pattern.row_columns,
    )
    size, draws = diagonal.shape
    number = diagonal.dtype.type
    factor, work = np.empty((len(entries), draws), number), np.empty((size, draws), number)
    for column in range(size):
        for entry in range(starts[column], starts[column + 1]):
            row, value = rows[entry], number(entries[entry])
            for draw in range(draws):
                work[row, draw] = value
        for at in range(row_starts[column], row_starts[column + 1]):
            pivot = row_entries[at]
            for entry in range(pivot, starts[row_columns[at] + 1]):
                row = rows[entry]
                for draw in range(draws):
                    work[row, draw] -= factor[entry, draw] * factor[pivot, draw]
        top = starts[column]
        for draw in range(draws):
            square = max(work[column, draw], number(0)) + diagonal[column, draw]
            factor[top, draw] = number(1) / np.sqrt(square)
        for entry in range(top + 1, starts[column + 1]):
            row = rows[entry]
            for draw in range(draws):
                factor[entry, draw] = work[row, draw] * factor[top, draw]
    return factor


@kernel
def solve_lower(pattern: Pattern, factor: np.ndarray, vectors: np.ndarray) -> None:
    """Replace `vectors[column, draw]` by the inverse of the factor times them."""
    starts, rows = pattern.starts, pattern.rows
    solved = np.empty(vectors.shape[1], vectors.dtype)
    for column in range(len(vectors)):
        top = starts[column]
        for draw in range(len(solved)):
            solved[draw] = vectors[column, draw] * factor[top, draw]
            vectors[column, draw] = solved[draw]
        for entry in range(top + 1, starts[column + 1]):
            row = rows[entry]
            for draw in range(len(solved)):
                vectors[row, draw] -= factor[entry, draw] * solved[draw]


@kernel
def solve_upper(pattern: Pattern, factor: np.ndarray, vectors: np.ndarray) -> None:
    """Replace `vectors[column, draw]` by the inverse of the factor's transpose times them."""
    starts, rows = pattern.starts, pattern.rows
    rest = np.empty(vectors.shape[1], vectors.dtype)
    for column in range(len(vectors) - 1, -1, -1):
        top = starts[column]
        for draw in range(len(rest)):
            rest[draw] = vectors[column, draw]
        for entry in range(top + 1, starts[column + 1]):
            row = rows[entry]
            for draw in range(len(rest)):
                rest[draw] -= factor[entry, draw] * vectors[row, draw]
        for draw in range(len(rest)):
            vectors[column, draw] = rest[draw] * factor[top, draw]
