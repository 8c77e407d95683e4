"""A Gibbs sampler for the joint model of opinion and policy, which docs/policy.md describes.

A row's linear predictor is its `design` times the coefficients, plus its area's

    slope * (predicted + reach * (opinion - predicted)) + area SD * noise.

Given Polya-Gamma weights (Polson, Scott and Windle 2013), votes are normal observations of that.
The slope, reach and SDs then move with all else integrated out, so that opinion's errors cannot
hold them back.
"""

from math import exp, log, log1p, pi, sqrt, tanh
from typing import Any, NamedTuple

import numpy as np

from mrp_analysis.policy.opinion import Opinion
from mrp_core.compiled import kernel

# The priors, which change answers: Student t, but for the normal coefficients. They are for
# opinion, controls and a continuous outcome that are centred and divided by two SDs.
SLOPE_SCALE, REACH_SCALE, SD_SCALE, DEGREES = 4.0, 0.5, 0.5, 3.0
COEFFICIENT_SD = 10.0
LEAST_ROW_SD = 1e-3  # an outcome that fits exactly must not divide by zero
# Averaging over normal noise of variance v flattens a logistic curve by the root of 1 + this * v.
FLATTENING = (16 * sqrt(3) / (15 * pi)) ** 2

# The places of the state. It holds the SDs' logs, and the normal score of opinion's scale.
PLACES = 5
SLOPE, REACH, SCALE, AREA_SD, ROW_SD = range(PLACES)


class Rows(NamedTuple):
    area: np.ndarray
    design: np.ndarray
    outcomes: np.ndarray
    trials: np.ndarray
    predicted: np.ndarray
    """For each area, the part of its estimate that the model's predictors account for."""
    is_continuous: bool
    has_area_noise: bool
    """With one observation an area, its noise cannot be told from the outcome's own."""


class Position(NamedTuple):
    """Where a chain stands. Running it changes these in place, so that it can be run further."""

    state: np.ndarray
    steps: np.ndarray
    linear: np.ndarray


def start_chain(rows: Rows) -> Position:
    state = np.zeros(PLACES)
    state[REACH], state[AREA_SD] = 1.0, -1.0 if rows.has_area_noise else -np.inf
    return Position(state, np.ones(PLACES), np.zeros(len(rows.area)))


@kernel
def run_chain(
    position: Position,
    rows: Rows,
    opinion: Opinion,
    warm_up: int,
    draws: int,
    thinning: int,
    random: Any,
) -> np.ndarray:
    """`[value, draw]`: the state, then the coefficients, then each area's true opinion."""
    state, steps, linear = position
    areas, terms = len(opinion.means), rows.design.shape[1]
    kept = np.empty((PLACES + terms + areas, draws))
    moves = (True, rows.predicted.any(), True, rows.has_area_noise, rows.is_continuous)
    truth, size = np.empty(areas), terms + opinion.loadings.shape[1] + 1
    root, other_root = np.empty((size, size)), np.empty((size, size))
    for sweep in range(-warm_up, draws * thinning):
        sums = _area_sums(rows, linear, areas, random)
        density = _log_density(state, rows, opinion, sums, root)
        for at in range(PLACES):
            if not moves[at]:
                continue
            before, reach, jacobian = state[at], state[REACH], 1.0
            state[at] += steps[at] * random.standard_normal()
            if at == SLOPE and sweep % 8 < 2:  # a weak survey can leave a mode on each side
                state[at] = -before
            if at == SLOPE and sweep % 2 and moves[REACH]:  # along the ridge of slope * reach
                jacobian = abs(before / state[at])
                state[REACH] *= before / state[at]
            proposed = _log_density(state, rows, opinion, sums, other_root)
            is_accepted = log(random.random() / jacobian) < proposed - density
            if is_accepted:
                density, root, other_root = proposed, other_root, root
            else:
                state[at], state[REACH] = before, reach
            if sweep < 0:
                steps[at] *= exp(0.3 * (is_accepted - 0.4))
        coefficients = _draw_the_rest(state, rows, opinion, sums, root, truth, linear, random)
        if not rows.is_continuous:
            _stretch(state, rows, coefficients, linear, random)
        if sweep >= 0 and sweep % thinning == thinning - 1:
            for at, value in enumerate(np.concatenate((state, coefficients, truth))):
                kept[at, sweep // thinning] = value
    return kept


@kernel
def polya_gamma(trials: float, linear: float, random: Any) -> float:
    """The first of its series of gammas, and one gamma with the mean and variance of the rest."""
    size = max(abs(linear), 0.01)
    half = tanh(size / 2)
    first = 2 / (pi**2 + size**2)
    mean = half / (2 * size) - first
    variance = (2 * half - size * (1 - half**2)) / (4 * size**3) - first**2
    rest = variance / mean * random.standard_gamma(trials * mean**2 / variance)
    return first * random.standard_gamma(trials) + rest


@kernel
def _area_sums(rows: Rows, linear: np.ndarray, areas: int, random: Any) -> Any:
    """Each area's weight and its means of the design and the outcome; and their products within."""
    count, terms = rows.design.shape
    weights, values = np.ones(count), np.empty((count, terms + 1))
    totals, means = np.zeros(areas), np.zeros((areas, terms + 1))
    for row in range(count):
        values[row, terms] = rows.outcomes[row]
        if not rows.is_continuous:
            weights[row] = polya_gamma(rows.trials[row], linear[row], random)
            values[row, terms] = (rows.outcomes[row] - rows.trials[row] / 2) / weights[row]
        for term in range(terms):
            values[row, term] = rows.design[row, term]
        area = rows.area[row]
        totals[area] += weights[row]
        part = weights[row] / totals[area]
        for term in range(terms + 1):
            means[area, term] += part * (values[row, term] - means[area, term])
    within = np.zeros((terms + 1, terms + 1))
    for row in range(count):
        for i in range(terms + 1):
            values[row, i] -= means[rows.area[row], i]
            for j in range(i + 1):
                within[i, j] += weights[row] * values[row, i] * values[row, j]
    return totals, means, within


@kernel
def _spreads(state: np.ndarray, rows: Rows, opinion: Opinion) -> tuple[float, float, float]:
    """Opinion's scale, the variance of the areas' noise, and that of a row of weight 1."""
    scale = exp(opinion.log_scale_sd * (state[SCALE] - opinion.log_scale_sd / 2))
    row_variance = exp(2 * state[ROW_SD]) + LEAST_ROW_SD**2 if rows.is_continuous else 1.0
    return scale, exp(2 * state[AREA_SD]), row_variance


@kernel
def _log_t(value: float, scale: float) -> float:
    return -(DEGREES + 1) / 2 * log1p((value / scale) ** 2 / DEGREES) - log(scale)


@kernel
def _log_prior(state: np.ndarray, rows: Rows) -> float:
    area_sd = exp(state[AREA_SD])
    flattening = 1.0 if rows.is_continuous else sqrt(1 + FLATTENING * area_sd**2)
    total = _log_t(state[SLOPE], SLOPE_SCALE * flattening) - state[SCALE] ** 2 / 2
    total += _log_t(state[REACH] - 1, REACH_SCALE)
    if rows.has_area_noise:
        total += _log_t(area_sd, SD_SCALE) + state[AREA_SD]
    if rows.is_continuous:
        total += _log_t(exp(state[ROW_SD]), SD_SCALE) + state[ROW_SD]
    return total


@kernel
def _log_density(
    state: np.ndarray, rows: Rows, opinion: Opinion, sums: Any, root: np.ndarray
) -> float:
    """The state's density, with the coefficients, factors, errors and noise integrated out.

    `root` gets the Cholesky factor of the weighted products of the design, loadings and outcome.
    """
    totals, means, within = sums
    slope, terms, last = state[SLOPE] * state[REACH], rows.design.shape[1], len(root) - 1
    scale, area_variance, row_variance = _spreads(state, rows, opinion)
    total = _log_prior(state, rows) - (len(rows.area) - len(totals)) / 2 * log(row_variance)
    lines, product = np.empty((len(totals), last + 1)), 1.0
    for area in range(len(totals)):
        own = (slope * scale * opinion.sds[area]) ** 2
        weight = sqrt(totals[area] / ((own + area_variance) * totals[area] + row_variance))
        for i in range(terms):
            lines[area, i] = weight * means[area, i]
        for i in range(last - terms):
            lines[area, terms + i] = weight * slope * opinion.loadings[area, i]
        expected = opinion.means[area] + opinion.shifts[area] * (scale - 1)
        direct = (state[SLOPE] - slope) * rows.predicted[area]
        lines[area, last] = weight * (means[area, terms] - slope * expected - direct)
        product *= weight
        if area % 16 == 0 or area == len(totals) - 1:  # few logarithms, and no overflow
            total, product = total + log(product), 1.0
    np.dot(lines.T, lines, root)
    for i in range(terms + 1):
        for j in range(i + 1):
            root[i if i < terms else last, j if j < terms else last] += within[i, j] / row_variance
    for j in range(last):
        root[j, j] = sqrt(root[j, j] + (COEFFICIENT_SD**-2 if j < terms else 1.0))
        total -= log(root[j, j])
        for i in range(j + 1, last + 1):
            root[i, j] /= root[j, j]
            for k in range(j + 1, i + 1):
                root[i, k] -= root[i, j] * root[k, j]
    return total - root[last, last] / 2


@kernel
def _draw_the_rest(
    state: np.ndarray,
    rows: Rows,
    opinion: Opinion,
    sums: Any,
    root: np.ndarray,
    truth: np.ndarray,
    linear: np.ndarray,
    random: Any,
) -> np.ndarray:
    """Draw the coefficients, and fill in opinion's `truth` and the `linear` predictor."""
    totals, means, _ = sums
    slope, terms, last = state[SLOPE] * state[REACH], rows.design.shape[1], len(root) - 1
    scale, area_variance, row_variance = _spreads(state, rows, opinion)
    drawn, of_area = np.empty(last), np.empty(len(totals))
    for i in range(last - 1, -1, -1):
        drawn[i] = root[last, i] + random.standard_normal()
        for j in range(i + 1, last):
            drawn[i] -= root[j, i] * drawn[j]
        drawn[i] /= root[i, i]
    for area in range(len(totals)):
        expected = opinion.means[area] + opinion.shifts[area] * (scale - 1)
        for i in range(terms, last):
            expected += opinion.loadings[area, i - terms] * drawn[i]
        direct = (state[SLOPE] - slope) * rows.predicted[area]
        seen = means[area, terms] - direct
        for i in range(terms):
            seen -= means[area, i] * drawn[i]
        own, sampling = (scale * opinion.sds[area]) ** 2, row_variance / totals[area]
        noise = area_variance + sampling
        kept = noise / (noise + slope**2 * own)
        truth[area] = expected + kept * own * slope * (seen - slope * expected) / noise
        truth[area] += sqrt(kept * own) * random.standard_normal()
        of_area[area] = (sampling * slope * truth[area] + area_variance * seen) / noise
        of_area[area] += direct + sqrt(area_variance * sampling / noise) * random.standard_normal()
    for row in range(len(linear)):
        linear[row] = of_area[rows.area[row]]
        for i in range(terms):
            linear[row] += rows.design[row, i] * drawn[i]
    return drawn[:terms]


@kernel
def _stretch(
    state: np.ndarray, rows: Rows, coefficients: np.ndarray, linear: np.ndarray, random: Any
) -> None:
    """Try the whole predictor at another size, which near separation would change slowly."""
    log_factor = 0.35 * random.standard_normal()
    factor, proposal = exp(log_factor), state.copy()
    proposal[SLOPE] *= factor
    proposal[AREA_SD] += log_factor
    gain = _log_prior(proposal, rows) - _log_prior(state, rows) + log_factor
    for coefficient in coefficients:
        gain += log_factor - (factor**2 - 1) * (coefficient / COEFFICIENT_SD) ** 2 / 2
    for row in range(len(linear)):
        size, rise = abs(linear[row]), (factor - 1) * linear[row]
        gain += rows.outcomes[row] * rise - rows.trials[row] * (rise if linear[row] > 0 else 0.0)
        gain -= rows.trials[row] * log((1 + exp(-factor * size)) / (1 + exp(-size)))
    if log(random.random()) < gain:
        state[SLOPE], state[AREA_SD] = proposal[SLOPE], proposal[AREA_SD]
        coefficients *= factor
        linear *= factor
