"""An allowance for error that a poll's areas share, and that no sample size removes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mrp_core.errors import InputError

_SMALLEST_SHARE = 0.02  # below this, a party's error falls in proportion to its share
_MOST_STRENGTH = 3  # SDs; a small party's one stronghold would otherwise lie at ten or more
_MOST_ROUNDS, _TOLERANCE = 30, 1e-4


class PollingError(NamedTuple):
    """The SDs of the error in an even share that the nation, a region and an area each have.

    Shirani-Mehr and others (2018) found that a state poll misses by 3.5 points, about twice its
    sampling error, which leaves 3. How those divide among the three is an assumption.

    >>> round(mrp.PollingError().total, 3)
    0.03
    """

    nation: float = 0.02
    region: float = 0.01
    area: float = 0.02

    @property
    def total(self) -> float:
        return float(np.linalg.norm(self))

    def describe(self) -> str:
        if not self.total:
            return "No allowance is made for error that polls share."
        nation, region, area = (f"{100 * sd:.3g}" for sd in self)
        return (
            "Polls can be wrong together. An even share is allowed an error with an SD, in points, "
            f"of {nation} across the nation, {region} in each region and {area} in each area. "
            "Known totals keep their values."
        )


class Sharing(NamedTuple):
    """Which groups share an error, and which sums of groups are known and so have none."""

    seed: int = 0
    regions: Sequence[Any] | None = None
    known: Sequence[tuple[np.ndarray, np.ndarray]] = ()
    """For each table, the sum that each group is in, and whether each category's is known."""

    def of_groups(self, groups: np.ndarray) -> Sharing:
        known = []
        for sums, is_known in self.known:
            kept, renumbered = np.unique(sums[groups], return_inverse=True)
            known.append((renumbered, is_known[kept]))
        return Sharing(self.seed, self.regions and [self.regions[at] for at in groups], known)


def known_sums(
    group_of_cell: np.ndarray, row_of_cell: np.ndarray, is_given: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The smallest sets of whole groups that are also whole rows of a table of known totals."""
    sums, rows = np.arange(group_of_cell.max() + 1), np.full(len(is_given), len(group_of_cell))
    while (rows[row_of_cell] != sums[group_of_cell]).any():
        np.minimum.at(rows, row_of_cell, sums[group_of_cell])
        np.minimum.at(sums, group_of_cell, rows[row_of_cell])
    is_known = np.ones((len(group_of_cell) + 1, is_given.shape[1]), bool)
    np.logical_and.at(is_known, rows, is_given)
    return np.unique(sums, return_inverse=True)[1], is_known[np.unique(sums)]


def add_error(
    shares: np.ndarray, people: np.ndarray, error: PollingError, sharing: Sharing
) -> np.ndarray:
    """Disturb `shares[group, answer, draw]`, then rake them back to their means and known sums.

    A share p gets an error whose SD goes as the root of p(1 - p), as a sample's does.
    """
    from scipy.sparse import csr_array  # slow to import

    if not all(0 <= sd <= 0.2 for sd in error):
        raise InputError(f"Polling error is an SD from 0 to 0.2, such as 0.02, unlike {error}.")
    shares, (groups, answers, draws) = shares.astype(np.float32), shares.shape
    own = np.arange(groups)
    regions = own if sharing.regions is None else np.unique(sharing.regions, return_inverse=True)[1]
    random, means = np.random.default_rng(sharing.seed), shares.mean(axis=2, keepdims=True)

    def shared_by(units: np.ndarray) -> np.ndarray:
        return random.standard_normal((units.max() + 1, answers, draws), np.float32)[units]

    # Half of the areas' variance is a tilt: a party does worse wherever it is strong, or better.
    roots = np.ma.masked_equal(np.sqrt(means), 0)
    strength = ((roots - roots.mean(axis=0)) / roots.std(axis=0)).filled(1).astype(np.float32)
    tilt = strength.clip(-_MOST_STRENGTH, _MOST_STRENGTH) * shared_by(0 * own)
    noise = error.nation * shared_by(0 * own) + error.region * shared_by(regions)
    noise += error.area * 0.5**0.5 * (shared_by(own) + tilt)
    noisy = shares * np.exp(2 * noise / np.sqrt(np.maximum(means, _SMALLEST_SHARE)))

    def add_up(values: np.ndarray, sums: np.ndarray, is_known: np.ndarray) -> np.ndarray:
        adder = csr_array((people.astype(np.float32), (sums, own)))
        totals = (adder @ values.reshape(groups, -1)).reshape(-1, answers, draws)
        is_free = ~np.pad(is_known, ((0, 0), (answers - is_known.shape[1], 0)))[:, :, None]
        return np.where(is_free, (totals * is_free).sum(axis=1, keepdims=True), totals)

    def scale(wanted: np.ndarray, got: np.ndarray, rows: Any = slice(None)) -> float:
        ratios = np.divide(wanted, got, out=np.ones_like(got), where=got > 0)
        np.multiply(noisy, ratios[rows], out=noisy)
        return np.abs(ratios - 1).max()

    goals = [add_up(shares, *known) for known in sharing.known]
    for _ in range(_MOST_ROUNDS):
        misses = [scale(means, noisy.mean(axis=2, keepdims=True))]
        for goal, known in zip(goals, sharing.known, strict=True):
            misses.append(scale(goal, add_up(noisy, *known), known[0]))
        noisy /= noisy.sum(axis=1, keepdims=True)
        if max(misses) < _TOLERANCE:
            break
    return noisy.astype(float)
