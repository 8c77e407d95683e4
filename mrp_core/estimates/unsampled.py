"""Effects for the levels of a term that have no respondents, drawn from its prior."""

import numpy as np

from mrp_core.estimates import keyed_random
from mrp_core.model.columns import Column, Columns, Levels, cross, find_rows
from mrp_core.model.fitted import FittedModel
from mrp_core.model.terms import Block
from mrp_core.model.ties import LevelOrder, correlations


class Unsampled:
    """New levels for rows with these `labels`: independent ones, or whole paths of a walk."""

    def __init__(self, fit: FittedModel, block: Block, labels: Columns) -> None:
        self._fit, self._block = fit, block
        rows = len(labels[block.groups[0]].codes)
        periods = labels.pop(block.groups[0]) if block.path else None
        self.level_of_row, examples = cross(labels.values(), rows)
        labels = {name: column.take(examples) for name, column in labels.items()}
        self._keys = keyed_random.row_keys(labels, fit.stream, block.name)
        if block.path and periods:
            self._add_periods(block.path, periods, labels)
        self.size = len(self._keys)

    def _add_periods(self, path: LevelOrder, wanted: Column, areas: Columns) -> None:
        """A path is a triangular map of noise, the sampled periods first and the furthest last.

        So a period's effect is the same whichever others are asked for.
        """
        name, paths, sampled = path.levels.name, len(self._keys), len(path.levels.values)
        nearest_first = np.abs(path.places(wanted.levels) - 0.5).argsort()
        values = [
            *path.levels.values,
            *path.steps,
            *(wanted.levels.values[i] for i in nearest_first),
        ]
        distinct = dict(zip(Levels(name, "", values).keys, values, strict=True))
        periods = Levels(name, wanted.levels.table, list(distinct.values()))
        matrix = correlations(path.places(periods)) + 1e-9 * np.eye(len(distinct))
        self._map = np.linalg.cholesky(matrix).astype(np.float32)
        self._to_noise = np.linalg.inv(self._map[:sampled, :sampled])
        self.level_of_row += paths * wanted.levels.positions_in(periods.labels)[wanted.codes]
        of_periods = keyed_random.row_keys({name: Column(np.arange(len(distinct)), periods)})
        self._keys = keyed_random.scramble(of_periods[:, None] + self._keys).ravel()
        first_period = np.arange(self._block.size // sampled)
        known = {area: self._block.levels[area].take(first_period) for area in areas}
        self._fitted_path = find_rows(areas, paths, known)

    def draw(self, draws: np.ndarray, fitted: np.ndarray, out: np.ndarray) -> None:
        """Fill `out[level, axis, draw]`, given the `fitted` coefficients of the same draws."""
        fit, block, (_, width, count) = self._fit, self._block, out.shape
        model, prior, own, signs = fit.model, block.prior, draws % fit.draw_count, np.ones(count)
        if fit.posterior.mean_only:  # keep the draws in opposite pairs
            half, draws = np.divmod(own, fit.draw_count // 2)
            signs -= 2 * half
        sds = model.all_sds(fit.posterior.sds[:, own])[model.sd_places(prior.learned)]
        scales = np.zeros((width, count))
        scales[: len(sds)] = signs * sds * np.multiply(prior.unsampled, prior.by_axis)[:, None]
        streams = (draws * width + np.arange(width)[:, None]).ravel()
        keyed_random.normals(self._keys, streams, scales.ravel(), out.reshape(self.size, -1))
        if block.path:
            sampled, start = len(self._to_noise), model.starts[block]
            is_known = self._fitted_path >= 0
            known = fitted[start : start + block.size].reshape(sampled, -1, width * count)
            noise = out.reshape(len(self._map), -1, width * count)
            noise[:sampled, is_known] = np.tensordot(
                self._to_noise, known[:, self._fitted_path[is_known]], 1
            )
            noise[:] = np.tensordot(self._map, noise, 1)
