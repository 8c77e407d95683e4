"""A fit's probabilities for any table of cells, levels with no respondents included."""

from collections.abc import Callable

import numpy as np

from mrp_core.errors import InputError, listed
from mrp_core.estimates import keyed_random
from mrp_core.model.columns import Columns, cross, find_rows
from mrp_core.model.design import Block, make_design
from mrp_core.model.fitted import Fitted

Chances = Callable[[slice], np.ndarray]
"""From a run of cells to their probabilities `[cell, share, draw]`."""


class PartialSum:
    """Some blocks' share of the linear predictor, worked out once for each distinct combination."""

    def __init__(self, fit: Fitted, blocks: list[Block], columns: Columns, cells: int) -> None:
        self._fit = fit
        names = sorted({name for block in blocks for name in block.columns})
        derived = fit.areas.provided if fit.areas else {}
        keys = {fit.areas.key if fit.areas and name in derived else name for name in names}
        self.row_of_cell, examples = cross([columns[name] for name in sorted(keys)], cells)
        columns = {name: columns[name].take(examples) for name in names}
        self.rows = len(examples)

        self._unseen: list[tuple[Block, slice, np.ndarray]] = []
        self._size = fit.model.coefficients
        positions = [self._locate(block, columns) for block in blocks]
        self._design = make_design(blocks, positions, columns, self.rows)

    def _locate(self, block: Block, columns: Columns) -> np.ndarray:
        """Each row's coefficient. Levels with no respondents get new ones, after the fitted."""
        level = find_rows(columns, self.rows, block.levels)
        positions, unseen = block.start + level, np.flatnonzero(level < 0)
        if len(unseen):
            which, examples = cross([columns[n].take(unseen) for n in block.groups], len(unseen))
            labels = {name: columns[name].take(unseen[examples]) for name in block.groups}
            keys = keyed_random.row_keys(labels, self._fit.seed, block.predictor.name)
            positions[unseen] = self._size + which
            self._unseen.append((block, slice(self._size, self._size + len(keys)), keys))
            self._size += len(keys)
        return positions

    def linear(self, draws: np.ndarray) -> np.ndarray:
        """`[row, width, draw]`. Draw numbers past the fit's last start again from its first."""
        model, posterior = self._fit.model, self._fit.posterior
        width, own = model.family.width, draws % self._fit.draw_count
        coefficients = np.empty((self._size, width, len(draws)), np.float32)
        coefficients[: model.coefficients] = model.split(posterior.parameters.take(own, axis=1))[0]
        signs = np.ones(len(draws))
        if posterior.mean_only:  # keep the draws in opposite pairs
            half, draws = np.divmod(own, self._fit.draw_count // 2)
            signs -= 2 * half
        streams = (draws * width + np.arange(width)[:, None]).ravel()
        for block, rows, keys in self._unseen:
            scales = np.tile(signs * posterior.sds[block.sd, own], width)
            keyed_random.normals(keys, streams, scales, coefficients[rows].reshape(len(keys), -1))
        return self._design.predict(coefficients)


class Prediction:
    """Splits the linear predictor into place and the rest: two tables smaller than the cells."""

    def __init__(self, fit: Fitted, columns: Columns, cells: int) -> None:
        self._fit = fit
        _check_labels(fit, columns)
        derived = set(fit.areas.provided) if fit.areas else set()
        place = max(fit.formula.groups, key=lambda n: len(columns[n].levels.values), default="")
        halves: tuple[list[Block], list[Block]] = ([], [])
        for block in fit.model.terms.blocks:
            halves[place in block.columns or block.columns <= derived].append(block)
        self._parts = [PartialSum(fit, blocks, columns, cells) for blocks in halves]
        self.values_per_draw = fit.model.family.shares * (
            fit.model.coefficients + sum(part.rows for part in self._parts)
        )

    def chances(self, draws: np.ndarray) -> Chances:
        model = self._fit.model
        first, second = (model.family.tabulate(part.linear(draws)) for part in self._parts)
        first_rows, second_rows = (part.row_of_cell for part in self._parts)
        extras = model.split(self._fit.posterior.parameters)[1][:, draws % self._fit.draw_count]
        return lambda cells: model.family.probabilities(
            first, first_rows[cells], second, second_rows[cells], extras
        )


def _check_labels(fit: Fitted, columns: Columns) -> None:
    """Either table may have levels that the other lacks; both at once means a mismatch."""
    vouched = {fit.areas.key, *fit.areas.provided} if fit.areas and fit.areas.provided else ()
    for name in fit.formula.groups:
        ours, theirs = set(fit.cells.columns[name].levels.labels), set(columns[name].levels.labels)
        if ours - theirs and theirs - ours and name not in vouched:
            raise InputError(
                f"Column {name!r} of the survey has {listed(sorted(ours - theirs))}, which the "
                f"population lacks, and the population has {listed(sorted(theirs - ours))}. Give "
                "both the same labels, or leave those respondents out."
            )
