"""A sparse Cholesky factorisation of one pattern for many values of the group SDs at once.

The last axis of every array is the draw, so the innermost loops are plain vector arithmetic.
Parameters with the fewest neighbours go first, which eliminates nested terms innermost first and
leaves only a small dense corner. See Davis (2006), Direct Methods for Sparse Linear Systems, ch. 4.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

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
    """For each row, a run of its entries from left to diagonal, and their columns."""


def analyse(positions: np.ndarray, size: int, pairs: np.ndarray, first: np.ndarray) -> Pattern:
    """The pattern for parameters that meet in the cells `positions[cell, slot]`, or in `pairs`."""
    if len(pairs):  # as further cells, which have no data
        both = np.vstack([positions, pairs[:, :1].repeat(positions.shape[1], axis=1)])
        last = np.append(positions[:, -1], pairs[:, 1])
        positions = np.column_stack([both, last]).astype(np.uint32)
    degrees = np.zeros(size, np.int64)
    _count_neighbours(positions, *_uses(positions, size)[:2], degrees, np.full(size, -1))
    degrees[first] = 0
    order = np.argsort(degrees, kind="stable")
    if len(pairs) and not len(first):
        order = _by_minimum_degree(positions, order, degrees)
    columns = np.argsort(order).astype(np.uint32)[positions]
    uses = _uses(columns, size)

    lengths = np.ones(size, np.int64)
    _walk_rows(columns, *uses[:2], lengths, np.empty(0, np.uint32), *np.full((2, size), -1))
    if lengths.sum() > MOST_ENTRIES or (lengths**2).sum() / 2 > MOST_OPERATIONS:
        raise InputError(
            "The model crosses too many levels for the fast engine. Take out one of the terms "
            "with the most levels, or use the PyMC engine."
        )
    starts = np.concatenate([[0], lengths.cumsum()])
    rows = np.arange(size, dtype=np.uint32).repeat(lengths)
    _walk_rows(columns, *uses[:2], starts[:-1] + 1, rows, *np.full((2, size), -1))
    return Pattern(order, columns, *uses, starts, rows, *_by_row(starts, rows))


def corner(pattern: Pattern, first: int) -> Pattern:
    """The factor's pattern from that column on."""
    starts, rows = pattern.starts[first:], pattern.rows[pattern.starts[first] :] - np.uint32(first)
    return Pattern(*pattern[:5], starts - starts[0], rows, *_by_row(starts, rows))


def _by_row(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    columns = np.arange(len(starts) - 1, dtype=np.uint32)
    row_starts, row_entries, _ = _uses(rows[:, None], len(columns))
    return row_starts, row_entries, columns.repeat(np.diff(starts))[row_entries]


def _by_minimum_degree(positions: np.ndarray, order: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Neighbours in time or space are not nested, so they need SuperLU's ordering."""
    from scipy.sparse.linalg import splu

    few = order[: np.searchsorted(degrees[order], max(len(order) // 5, 60))]
    starts = np.arange(0, positions.size + 1, positions.shape[1])
    meet = sparse.csr_array((np.ones(positions.size), positions.ravel(), starts))[:, few]
    matrix = sparse.csc_array(meet.T @ meet + sparse.eye_array(len(few)))
    place = splu(matrix, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}).perm_c
    return np.append(few[place.argsort()], order[len(few) :])


def entries_of(pattern: Pattern, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    size = len(pattern.order)
    keys = np.arange(size).repeat(np.diff(pattern.starts)) * size + pattern.rows
    return keys.searchsorted(columns.astype(np.int64) * size + rows)


def _uses(columns: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts = np.concatenate([[0], np.bincount(columns.ravel(), minlength=size).cumsum()])
    # NumPy sorts small integers by radix.
    uses = columns.ravel().astype(np.min_scalar_type(size)).argsort(kind="stable")
    return starts, *np.divmod(uses.astype(np.uint32), np.uint32(columns.shape[1]))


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
    rows: np.ndarray,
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
                    next_entry[column] += 1
                    found += 1
                    if parent[column] < 0:
                        parent[column] = row
                    column = parent[column]


@kernel
def assemble(
    pattern: Pattern,
    values: np.ndarray,
    axis_of_slot: np.ndarray,
    curvature: np.ndarray,
    slope: np.ndarray,
    entries: np.ndarray,
    right_side: np.ndarray,
) -> None:
    """Fill in X'WX on the pattern and X'h, from each cell's curvature W and slope h at zero."""
    columns, starts, rows = pattern.columns, pattern.starts, pattern.rows
    use_starts, use_cells, use_slots = pattern.use_starts, pattern.use_cells, pattern.use_slots
    work, slots = np.empty(len(right_side)), values.shape[1]
    for column in range(len(right_side)):
        for entry in range(starts[column], starts[column + 1]):
            work[rows[entry]] = 0
        for use in range(use_starts[column], use_starts[column + 1]):
            cell, own = use_cells[use], use_slots[use]
            if cell >= len(values) or own == slots:  # only pairs need these
                continue
            value, axis = values[cell, own], axis_of_slot[own]
            right_side[column] += value * slope[cell, axis]
            for slot in range(slots):
                weight = curvature[cell, axis, axis_of_slot[slot]]
                work[columns[cell, slot]] += value * weight * values[cell, slot]
        for entry in range(starts[column], starts[column + 1]):
            entries[entry] = work[rows[entry]]


@dataclass(frozen=True, eq=False)
class Factor:
    """Its methods replace `vectors[column, draw]` in place."""

    pattern: Pattern
    values: np.ndarray
    """`[entry, draw]`, with the diagonal inverted."""
    shift: np.ndarray
    """The right side, after `solve_lower`."""

    def arrays(self) -> list[np.ndarray]:
        """All that differs by draw."""
        return [self.values, self.shift]

    def log_volume(self) -> np.ndarray:
        """The log determinant of its inverse."""
        return np.log(self.values[self.pattern.starts[:-1]]).sum(axis=0, dtype=float)

    def solve_lower(self, vectors: np.ndarray) -> None:
        _solve_lower(self.pattern, self.values, vectors)

    def solve_upper(self, vectors: np.ndarray) -> None:
        _solve_upper(self.pattern, self.values, vectors)

    def multiply_upper(self, vectors: np.ndarray) -> None:
        _multiply_upper(self.pattern, self.values, vectors)


def factorise(
    pattern: Pattern, entries: np.ndarray, ties: np.ndarray, diagonal: np.ndarray, right: np.ndarray
) -> Factor:
    """Of `entries` plus `diagonal[column, draw]`, and `ties` times each entry's column's diagonal.

    It overwrites `right[column, draw]`, and `entries` too if they are given for each draw.
    """
    number = diagonal.dtype
    if entries.ndim > 1:
        factor, shared = entries, np.empty(0, number)
    else:
        factor, shared = np.empty((len(entries), right.shape[1]), number), entries.astype(number)
    _factorise(pattern, shared, ties, diagonal, factor, right)
    return Factor(pattern, factor, right)


@kernel
def _factorise(
    pattern: Pattern,
    shared: np.ndarray,
    ties: np.ndarray,
    diagonal: np.ndarray,
    factor: np.ndarray,
    vectors: np.ndarray,
) -> None:
    """Left-looking: each column is its own entries less those of the columns that meet its row."""
    starts, rows, row_starts = pattern.starts, pattern.rows, pattern.row_starts
    row_entries, row_columns = pattern.row_entries, pattern.row_columns
    (size, draws), work = diagonal.shape, np.empty(diagonal.shape, diagonal.dtype)
    zero, one = diagonal.dtype.type(0), diagonal.dtype.type(1)
    for column in range(size):
        top, at = starts[column], row_starts[column]
        length = starts[column + 1] - top
        for entry in range(top, top + length):
            row, tie = rows[entry], ties[entry]
            for draw in range(draws):
                work[row, draw] = shared[entry] if len(shared) else factor[entry, draw]
            for draw in range(draws if tie else 0):
                work[row, draw] += tie * diagonal[column, draw]
        while row_columns[at] < column:
            # Four columns with every row of this one go in one pass, which saves writes.
            full = 0
            while full < 4 and row_columns[at + full] < column:
                if starts[row_columns[at + full] + 1] - row_entries[at + full] < length:
                    break
                full += 1
            a = row_entries[at]
            if full == 4:
                b, c, d = row_entries[at + 1], row_entries[at + 2], row_entries[at + 3]
                for i in range(np.uint32(length)):
                    row = rows[a + i]
                    for draw in range(draws):
                        work[row, draw] -= (
                            factor[a + i, draw] * factor[a, draw]
                            + factor[b + i, draw] * factor[b, draw]
                            + factor[c + i, draw] * factor[c, draw]
                            + factor[d + i, draw] * factor[d, draw]
                        )
            else:
                for entry in range(a, starts[row_columns[at] + 1]):
                    row = rows[entry]
                    for draw in range(draws):
                        work[row, draw] -= factor[entry, draw] * factor[a, draw]
            at += 4 if full == 4 else 1
        for draw in range(draws):
            square = max(work[column, draw], zero) + diagonal[column, draw]
            factor[top, draw] = one / np.sqrt(square)
        for entry in range(top + 1, top + length):
            row = rows[entry]
            for draw in range(draws):
                factor[entry, draw] = work[row, draw] * factor[top, draw]
    _solve_lower(pattern, factor, vectors)


@kernel
def _solve_lower(pattern: Pattern, factor: np.ndarray, vectors: np.ndarray) -> None:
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
def _solve_upper(pattern: Pattern, factor: np.ndarray, vectors: np.ndarray) -> None:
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


@kernel
def _multiply_upper(pattern: Pattern, factor: np.ndarray, vectors: np.ndarray) -> None:
    starts, rows = pattern.starts, pattern.rows
    for column in range(len(vectors)):
        top = starts[column]
        for draw in range(vectors.shape[1]):
            vectors[column, draw] /= factor[top, draw]
        for entry in range(top + 1, starts[column + 1]):
            for draw in range(vectors.shape[1]):
                vectors[column, draw] += factor[entry, draw] * vectors[rows[entry], draw]
