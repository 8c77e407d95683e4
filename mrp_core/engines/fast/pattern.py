"""Which entries of a model's Cholesky factor are not zero, and in what order.

Parameters with the fewest neighbours go first, which eliminates nested terms innermost first and
leaves only a small dense corner. See Davis (2006), Direct Methods for Sparse Linear Systems, ch. 4.
"""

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
    """For each parameter, a run of the cells and slots in which it appears."""
    starts: np.ndarray
    rows: np.ndarray
    row_starts: np.ndarray
    row_entries: np.ndarray
    row_columns: np.ndarray
    """For each row, a run of its entries from left to diagonal, and their columns."""


def find_pattern(positions: np.ndarray, size: int, pairs: np.ndarray, first: np.ndarray) -> Pattern:
    """The pattern for parameters that meet in the cells `positions[cell, slot]`, or in `pairs`."""
    uses, meetings = _uses(positions, size), positions
    if len(pairs):  # as further cells, which have no data
        both = np.vstack([positions, pairs[:, :1].repeat(positions.shape[1], axis=1)])
        last = np.append(positions[:, -1], pairs[:, 1])
        meetings = np.column_stack([both, last]).astype(np.uint32)
    met = np.empty(min(size**2, 2 * MOST_ENTRIES) + size + 1, np.uint32)
    met_starts = np.zeros(size + 1, np.int64)
    meeting_uses = _uses(meetings, size) if len(pairs) else uses
    _check_size(_list_neighbours(meetings, *meeting_uses[:2], met_starts, met) / 2, 0)
    degrees = np.diff(met_starts)
    degrees[first] = 0
    order = np.argsort(degrees, kind="stable")
    if len(pairs) and not len(first):
        order = _by_minimum_degree(meetings, order, degrees)
    column_of = np.argsort(order).astype(np.uint32)
    graph = (order, met_starts, column_of.take(met[: met_starts[-1]]))

    lengths = np.ones(size, np.int64)
    _walk_rows(*graph, lengths, np.empty(0, np.uint32), *np.full((2, size), -1))
    _check_size(float(lengths.sum()), (lengths**2).sum() / 2)
    starts = np.concatenate([[0], lengths.cumsum()])
    rows = np.arange(size, dtype=np.uint32).repeat(lengths)
    _walk_rows(*graph, starts[:-1] + 1, rows, *np.full((2, size), -1))
    return Pattern(order, column_of.take(positions), *uses, starts, rows, *_by_row(starts, rows))


def _check_size(entries: float, operations: float) -> None:
    if entries > MOST_ENTRIES or operations > MOST_OPERATIONS:
        raise InputError(
            "The model crosses too many levels for the fast engine. Take out one of the terms "
            "with the most levels, or use the PyMC engine."
        )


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
    uses = columns.ravel().astype(np.min_scalar_type(size)).argsort(kind="stable").astype(np.uint32)
    return starts, (cells := uses // columns.shape[1]), uses - cells * columns.shape[1]


@kernel
def _list_neighbours(
    meetings: np.ndarray, uses: np.ndarray, cells: np.ndarray, starts: np.ndarray, met: np.ndarray
) -> int:
    """Fill `met` with a run for each parameter, while there is room. Returns how many it found."""
    found, last_met = 0, np.empty(len(starts), np.int64)
    for parameter in range(len(last_met)):
        last_met[parameter] = -1
    for parameter in range(len(starts) - 1):
        for use in range(uses[parameter], uses[parameter + 1]):
            for slot in range(meetings.shape[1]):
                met[found] = other = meetings[cells[use], slot]
                found += last_met[other] != parameter
                last_met[other] = parameter
        starts[parameter + 1] = found
        if found > 2 * MOST_ENTRIES:
            break
    return found


@kernel
def _walk_rows(
    order: np.ndarray,
    met_starts: np.ndarray,
    met_columns: np.ndarray,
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
        for meeting in range(met_starts[order[row]], met_starts[order[row] + 1]):
            column = np.int64(met_columns[meeting])
            while (column < row) & (last_met[column] != row):
                last_met[column] = row
                if len(rows):
                    rows[next_entry[column]] = row
                next_entry[column] += 1
                found += 1
                if parent[column] < 0:
                    parent[column] = row
                column = parent[column]
