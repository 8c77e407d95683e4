"""The part of the factor that all draws can share: that of the term with the most levels.

Its levels never meet in a cell, and its prior is one learned precision p. Turn each level's axes
to the eigenvectors of their curvature c, and every effect's pivot is c + p, while its column is
otherwise the same in every draw. Only the corner that the other terms leave is factorised anew.
"""

from dataclasses import dataclass

import numpy as np

from mrp_core.compiled import kernel
from mrp_core.engines import tuning
from mrp_core.engines.fast import cholesky
from mrp_core.engines.fast.pattern import Pattern, corner
from mrp_core.model.description import Model
from mrp_core.model.design import Design


def find_leaves(model: Model) -> np.ndarray:
    """The parameters `[level, axis]` of the largest term, if it has that form and is worth it."""
    block = max(model.blocks, key=lambda each: each.size)
    prior, start, width = block.prior, model.starts[block], len(block.prior.by_axis)
    others = model.size - block.size * width
    is_plain = not prior.ties and len({*zip(prior.learned, prior.by_axis, strict=True)}) == 1
    pays = block.size * width**2 >= tuning.LEAST_LEAVES and 0 < others <= tuning.MOST_CORNER
    return model.places[start : start + block.size * (is_plain and pays), :width]


class Leaves:
    """The first `levels` x `width` columns of a matrix on `pattern`, and what they leave."""

    def __init__(
        self,
        pattern: Pattern,
        entries: np.ndarray,
        right_side: np.ndarray,
        multipliers: np.ndarray,
        number: type,
    ) -> None:
        """`multipliers[level, axis]` are of the leaves' prior SDs."""
        (levels, width), size = multipliers.shape, multipliers.size
        self.size, self.corner = size, corner(pattern, size)
        # Lay each level's columns side by side: its own block, and then the rows that it meets.
        lengths, stop = np.diff(pattern.starts[: size + 1]), pattern.starts[size]
        column = np.arange(size).repeat(lengths)
        place = np.arange(stop) - pattern.starts[column] + column % width
        values, rows = np.zeros((size, lengths.max())), np.full((size, lengths.max()), size)
        values[column, place], rows[column, place] = entries[:stop], pattern.rows[:stop]
        values = values.reshape(levels, width, -1)

        curvatures, vectors = np.linalg.eigh(values[:, :, :width], "U")
        curvatures = (curvatures * multipliers**2).ravel().clip(tuning.LEAST_CURVATURE)
        turns = vectors * multipliers[:, :, None]
        crossed = (turns.transpose(0, 2, 1) @ values[:, :, width:]).reshape(size, -1)
        slopes = np.einsum("lvw,lv->lw", turns, right_side[:size].reshape(levels, width)).ravel()
        self.turns, self.curvatures = turns.astype(number), curvatures[:, None].astype(number)
        self.slopes = slopes[:, None].astype(number)
        self.crossed = Design((rows[:, width:] - size).astype(np.uint32), crossed)

        # An effect takes c / (c + p) of its outer product from the corner. That is smooth in log c,
        # so each is shared between four nodes, by cubic interpolation, and only nodes are weighed.
        first, x = np.divmod(np.log(curvatures / curvatures.min()) / tuning.NODE_STEP, 1)
        shares = [x * (1 - x) * (x - 2), 3 * (x * x - 1) * (x - 2), 3 * x * (x + 1) * (2 - x)]
        weights = np.array([*shares, x * (x * x - 1)]) / (6 * curvatures)
        steps, rest = np.arange(-1, first.max() + 3), len(right_side) - size
        self._nodes = curvatures.min() * np.exp(tuning.NODE_STEP * steps)[:, None]
        sums = np.zeros((len(steps) + 1, rest, rest + 1))
        _add_products(self.crossed.positions, crossed, slopes, first.astype(int), weights, sums)
        columns = np.arange(rest).repeat(np.diff(self.corner.starts))
        table = -np.hstack([sums[:, columns, self.corner.rows], sums[:, :, rest]])
        table[-1] = np.append(entries[stop:], right_side[size:])
        nodes = np.tile(np.arange(len(table), dtype=np.uint32), (table.shape[1], 1))
        self._at_nodes = Design(nodes, table.T.copy())

    def factorise(self, ties: np.ndarray, diagonal: np.ndarray, p: np.ndarray) -> LeafFactor:
        """As `cholesky.factorise`, for leaves of precision `p[draw]`."""
        taken = np.vstack([self._nodes / (self._nodes + p), np.ones(len(p))])
        left = self._at_nodes.predict(taken).astype(diagonal.dtype)
        pivots, stop = (self.curvatures + p.astype(diagonal.dtype)) ** -0.5, len(self.corner.rows)
        rest = cholesky.factorise(
            self.corner, left[:stop], ties[-stop:], diagonal[self.size :], left[stop:]
        )
        shift = np.vstack([self.slopes * pivots, rest.shift])
        return LeafFactor(self.corner, rest.values, shift, self, pivots)


@dataclass(frozen=True, eq=False)
class LeafFactor(cholesky.SparseFactor):
    """The corner's factor, after the leaves' columns."""

    leaves: Leaves
    pivots: np.ndarray
    """`[leaf, draw]`, inverted."""

    def arrays(self) -> list[np.ndarray]:
        return [*super().arrays(), self.pivots]

    def log_volume(self) -> np.ndarray:
        return super().log_volume() + np.log(self.pivots).sum(axis=0, dtype=float)

    def solve_lower(self, vectors: np.ndarray) -> None:
        own, rest = np.split(vectors, [self.leaves.size])
        np.multiply(_turn(self.leaves.turns.transpose(0, 2, 1), own), self.pivots, out=own)
        self.leaves.crossed.add_transposed(-own * self.pivots, slice(None), rest)
        super().solve_lower(rest)

    def solve_upper(self, vectors: np.ndarray) -> None:
        own, rest = np.split(vectors, [self.leaves.size])
        super().solve_upper(rest)
        own -= self.leaves.crossed.predict(rest) * self.pivots
        own[:] = _turn(self.leaves.turns, own * self.pivots)

    def multiply_upper(self, vectors: np.ndarray) -> None:
        own, rest = np.split(vectors, [self.leaves.size])
        own[:] = _turn(np.linalg.inv(self.leaves.turns), own) / self.pivots
        own += self.leaves.crossed.predict(rest) * self.pivots
        super().multiply_upper(rest)


def _turn(turns: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    if turns.shape[1] == 1:
        return turns[:, 0] * vectors
    return (turns @ vectors.reshape(*turns.shape[:2], -1)).reshape(vectors.shape)


@kernel
def _add_products(
    rows: np.ndarray,
    crossed: np.ndarray,
    slopes: np.ndarray,
    first_node: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each leaf's column, and then its slope, times itself, to four nodes' upper triangles."""
    dense = np.empty(sums.shape[2])
    for leaf in np.argsort(first_node):  # so that the nodes stay in the cache
        dense[:] = 0
        for slot in range(rows.shape[1]):
            dense[rows[leaf, slot]] += crossed[leaf, slot]
        dense[-1] = slopes[leaf]
        for step in range(4):
            for slot in range(rows.shape[1]):
                row, times = rows[leaf, slot], weights[step, leaf] * crossed[leaf, slot]
                line = sums[first_node[leaf] + step, row]
                for other in range(row, np.uint32(len(dense))):
                    line[other] += times * dense[other]
