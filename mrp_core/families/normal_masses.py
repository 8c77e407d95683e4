"""Normal probabilities between cutpoints, in plain arithmetic that the compiler vectorises.

SciPy's `ndtr` works one number at a time, and would be most of the cost of an ordered fit.
"""

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx, factorial

from mrp_core.compiled import inlined, kernel

# The density and tail are held at their values this far out, which are under 1e-297.
_FAR = 37.0
_BEND, _SQUARINGS = 4.0, 11


def _mills_polynomial() -> np.ndarray:
    """Tail over density, divided by t, as a polynomial in t = _BEND / (_BEND + x)."""

    def ratio(t: np.ndarray) -> np.ndarray:
        return np.sqrt(np.pi / 2) * erfcx((_BEND / t - _BEND) / np.sqrt(2)) / t

    series = Chebyshev.interpolate(ratio, 13, (_BEND / (_BEND + _FAR), 1))
    return series.convert(kind=Polynomial).coef[::-1].copy()


_MILLS = _mills_polynomial()
_EXP = 1 / factorial(np.arange(10, -1, -1))


@inlined
def _density(x: float) -> float:
    """A short Taylor series for a high root of the exponential, squared back up."""
    exponent, root = -min(x * x, _FAR * _FAR) / 2 ** (_SQUARINGS + 1), 0.0
    for term in range(len(_EXP)):
        root = root * exponent + _EXP[term]
    for _ in range(_SQUARINGS):
        root *= root
    return root * (2 * np.pi) ** -0.5


@inlined
def _tail_ratio(x: float) -> float:
    t, ratio = _BEND / (_BEND + min(abs(x), _FAR)), 0.0
    for term in range(len(_MILLS)):
        ratio = ratio * t + _MILLS[term]
    return ratio * t


@inlined
def _between(lower: float, upper: float) -> tuple[float, float, float]:
    """The mass between two bounds, exact in both tails, and the density at each."""
    at_lower, at_upper = _density(lower), _density(upper)
    beyond_lower, beyond_upper = at_lower * _tail_ratio(lower), at_upper * _tail_ratio(upper)
    on_one_side = abs(beyond_upper - beyond_lower)
    mass = 1 - beyond_lower - beyond_upper if (lower < 0) != (upper < 0) else on_one_side
    return max(mass, 1e-300), at_lower, at_upper


@kernel
def masses(
    linear: np.ndarray, edges: np.ndarray, cells: np.ndarray, categories: np.ndarray
) -> np.ndarray:
    """`[pair, draw]`: the chance of each pair of cell and category, from `edges[edge, draw]`."""
    found = np.empty((len(cells), linear.shape[2]))
    for pair in range(len(cells)):
        cell, edge = cells[pair], categories[pair]
        for draw in range(linear.shape[2]):
            centre = linear[cell, 0, draw]
            found[pair, draw] = _between(
                edges[edge, draw] - centre, edges[edge + 1, draw] - centre
            )[0]
    return found


@kernel
def hazards(
    linear: np.ndarray, edges: np.ndarray, cells: np.ndarray, categories: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The density at each pair's lower edge and at its upper, over the mass between them."""
    shape = (len(cells), linear.shape[2])
    below, above = np.empty(shape), np.empty(shape)
    for pair in range(len(cells)):
        cell, edge = cells[pair], categories[pair]
        for draw in range(linear.shape[2]):
            centre = linear[cell, 0, draw]
            mass, lower, upper = _between(
                edges[edge, draw] - centre, edges[edge + 1, draw] - centre
            )
            below[pair, draw], above[pair, draw] = lower / mass, upper / mass
    return below, above


@kernel
def slopes(
    below: np.ndarray,
    above: np.ndarray,
    counts: np.ndarray,
    cells: np.ndarray,
    categories: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """From `hazards`, the log likelihood's derivatives by the linear predictor and by the edges."""
    draws = below.shape[1]
    by_cell, by_edge = np.zeros((len(counts), 1, draws)), np.zeros((counts.shape[1] + 1, draws))
    for pair in range(len(cells)):
        cell, edge = cells[pair], categories[pair]
        count = counts[cell, edge]
        for draw in range(draws):
            by_cell[cell, 0, draw] += count * (below[pair, draw] - above[pair, draw])
        for draw in range(draws):
            by_edge[edge, draw] -= count * below[pair, draw]
        for draw in range(draws):
            by_edge[edge + 1, draw] += count * above[pair, draw]
    return by_cell, by_edge


@kernel
def every_category(
    first: np.ndarray, second: np.ndarray, rows: np.ndarray, cutpoints: np.ndarray
) -> np.ndarray:
    """All of a cell's chances by Abramowitz and Stegun's 26.2.19: quicker, but not for logs."""
    f = np.float32
    cuts, draws = cutpoints.shape
    chances = np.empty((len(rows), cuts + 1, draws), np.float32)
    below = np.empty(draws, np.float32)
    for cell in range(len(rows)):
        a, b = rows[cell, 0], rows[cell, 1]
        for draw in range(draws):
            below[draw] = 0
        for cut in range(cuts):
            for draw in range(draws):
                bound = cutpoints[cut, draw] - first[a, 0, draw] - second[b, 0, draw]
                x = min(abs(bound), f(12))
                power = f(0.0000380036) + x * (f(0.0000488906) + x * f(0.0000053830))
                power = f(0.0211410061) + x * (f(0.0032776263) + x * power)
                power = f(1) + x * (f(0.0498673470) + x * power)
                power *= power
                power *= power
                power *= power
                tail = f(0.5) / (power * power)
                cumulative = max(tail if bound < 0 else f(1) - tail, below[draw])
                chances[cell, cut, draw] = cumulative - below[draw]
                below[draw] = cumulative
        for draw in range(draws):
            chances[cell, cuts, draw] = f(1) - below[draw]
    return chances
