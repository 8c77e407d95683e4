"""A sparse Cholesky factorisation of one pattern for many values of the group SDs at once.

The last axis of every array is the draw, so the innermost loops are plain vector arithmetic.
"""

from dataclasses import dataclass

import numpy as np

from mrp_core.compiled import kernel
from mrp_core.engines import tuning
from mrp_core.engines.fast.pattern import Pattern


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
    order, columns, starts, rows = pattern.order, pattern.columns, pattern.starts, pattern.rows
    use_starts, use_cells, use_slots = pattern.use_starts, pattern.use_cells, pattern.use_slots
    work, slots, has_axes = np.empty(len(right_side)), values.shape[1], slope.shape[1] > 1
    for column in range(len(right_side)):
        for entry in range(starts[column], starts[column + 1]):
            work[rows[entry]] = 0
        for use in range(use_starts[order[column]], use_starts[order[column] + 1]):
            cell, own = use_cells[use], use_slots[use]
            value, axis = values[cell, own], axis_of_slot[own]
            right_side[column] += value * slope[cell, axis]
            weight = value * curvature[cell, axis, 0]
            for slot in range(slots):
                if has_axes:
                    weight = value * curvature[cell, axis, axis_of_slot[slot]]
                work[columns[cell, slot]] += weight * values[cell, slot]
        for entry in range(starts[column], starts[column + 1]):
            entries[entry] = work[rows[entry]]


@dataclass(frozen=True, eq=False)
class SparseFactor:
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
        _solve_columns(self.pattern, self.values, vectors, 0, len(vectors))

    def solve_upper(self, vectors: np.ndarray) -> None:
        _solve_upper(self.pattern, self.values, vectors)

    def multiply_upper(self, vectors: np.ndarray) -> None:
        _multiply_upper(self.pattern, self.values, vectors)


def factorise(
    pattern: Pattern, entries: np.ndarray, ties: np.ndarray, diagonal: np.ndarray, right: np.ndarray
) -> SparseFactor:
    """Of `entries` plus `diagonal[column, draw]`, and `ties` times each entry's column's diagonal.

    It overwrites `right[column, draw]`, and `entries` too if they are given for each draw.
    """
    number, cursors, work = diagonal.dtype, pattern.row_starts.copy(), np.empty_like(diagonal)
    if entries.ndim > 1:
        factor, shared = entries, np.empty(0, number)
    else:
        factor, shared = np.empty((len(entries), work.shape[1]), number), entries.astype(number)
    # A factor that fits the last-level cache is quickest as one panel.
    panel = tuning.PANEL_ENTRIES if factor.nbytes > 2**25 else len(entries)
    _factorise(pattern, shared, ties, diagonal, panel, cursors, work, factor, right)
    return SparseFactor(pattern, factor, right)


@kernel
def _factorise(
    pattern: Pattern,
    entries: np.ndarray,
    ties: np.ndarray,
    diagonal: np.ndarray,
    panel: int,
    cursors: np.ndarray,
    work: np.ndarray,
    factor: np.ndarray,
    vectors: np.ndarray,
) -> None:
    """Finish a cache-sized panel of columns, subtract it from all later ones, and repeat."""
    starts, rows, row_starts = pattern.starts, pattern.rows, pattern.row_starts
    row_entries, row_columns = pattern.row_entries, pattern.row_columns
    size, draws = diagonal.shape
    zero, one = diagonal.dtype.type(0), diagonal.dtype.type(1)
    stop = 0
    while stop < size:
        first, stop = stop, stop + 1
        while stop < size and starts[stop] - starts[first] < panel:
            stop += 1
        for column in range(first, size):
            top, at = starts[column], cursors[column]
            if row_columns[at] >= stop:
                continue
            for entry in range(top, starts[column + 1]):
                row, tie, is_new = rows[entry], ties[entry], at == row_starts[column]
                if is_new and len(entries):
                    value = entries[entry]
                    for draw in range(draws):
                        work[row, draw] = value
                else:
                    for draw in range(draws):
                        work[row, draw] = factor[entry, draw]
                if is_new and tie:
                    for draw in range(draws):
                        work[row, draw] += tie * diagonal[column, draw]
            length, limit = starts[column + 1] - top, min(stop, column)
            while row_columns[at] < limit:
                # Four columns with every row of this one go in one pass, which saves writes.
                full = 0
                while full < 4 and row_columns[at + full] < limit:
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
                    at += 4
                    continue
                for entry in range(a, starts[row_columns[at] + 1]):
                    row = rows[entry]
                    for draw in range(draws):
                        work[row, draw] -= factor[entry, draw] * factor[a, draw]
                at += 1
            cursors[column] = at
            if column >= stop:
                for entry in range(top, starts[column + 1]):
                    row = rows[entry]
                    for draw in range(draws):
                        factor[entry, draw] = work[row, draw]
                continue
            for draw in range(draws):
                square = max(work[column, draw], zero) + diagonal[column, draw]
                factor[top, draw] = one / np.sqrt(square)
            for entry in range(top + 1, starts[column + 1]):
                row = rows[entry]
                for draw in range(draws):
                    factor[entry, draw] = work[row, draw] * factor[top, draw]
        _solve_columns(pattern, factor, vectors, first, stop)


@kernel
def _solve_columns(
    pattern: Pattern, factor: np.ndarray, vectors: np.ndarray, first: int, stop: int
) -> None:
    starts, rows = pattern.starts, pattern.rows
    solved = np.empty(vectors.shape[1], vectors.dtype)
    for column in range(first, stop):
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
