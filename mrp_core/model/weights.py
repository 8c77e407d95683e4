"""Survey weights as the number of respondents that each row counts for in the likelihood.

Poststratification corrects for the model's own variables, so the part of the weights that they
explain is divided out, and an oversampled area keeps its information. So is each answer's mean
weight, which `weight_bias` puts back after the fit. The rest is scaled to sum to Kish's effective
sample size. docs/model.md has the reasons.
"""

from typing import NamedTuple

import numpy as np

# Each of these can change an answer; `benchmarks.validity` scores them.
_ROUNDS = 10
# A level with this many respondents is taken to lean on the others for half of its estimate.
_SELF_RELIANT = 150


class Weighting(NamedTuple):
    of_answer: np.ndarray
    """Each answer's mean weight, in so far as it was divided out."""
    squares: np.ndarray
    """For each answer, the sum of the squares of what remains."""


def effective_counts(
    weights: np.ndarray, answers: np.ndarray, variables: list[np.ndarray], by_answer: bool
) -> tuple[np.ndarray, Weighting]:
    """Weight the counts `answers[row, category]`. Each of `variables` is the rows' level codes."""
    people = answers.sum(axis=1)
    weights = weights / weights.max()
    factors = [np.ones(len(weights)) for _ in variables]
    for _ in range(_ROUNDS):
        for at, codes in enumerate(variables):
            weights = weights * factors[at]
            factors[at] = _level_means(weights, people, codes)[codes]
            weights = weights / factors[at]
    for codes, factor in zip(variables, factors, strict=True):
        weights = weights * _given_back(np.log(factor), weights, answers, codes)

    weights, said = weights / np.average(weights, weights=people), answers.sum(axis=0)
    of_answer = np.ones(len(said))
    np.divide(weights @ answers, said, out=of_answer, where=by_answer & (said > 0))
    remaining = weights[:, None] / of_answer
    remaining *= (remaining * answers).sum() / (remaining**2 * answers).sum()
    return remaining * answers, Weighting(of_answer, (remaining**2 * answers).sum(axis=0))


def _level_means(weights: np.ndarray, people: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each level's mean weight over the survey's, less what chance explains (Efron and Morris).

    Otherwise a lone respondent's weight would be taken for the area's, and divided out.
    """
    weights = weights / np.average(weights, weights=people)
    sizes = np.bincount(codes, people)
    means = np.bincount(codes, weights * people) / sizes
    if len(sizes) in (1, len(weights)):
        return np.ones(len(sizes))
    within = people @ (weights / means[codes] - 1) ** 2 / (sizes.sum() - len(sizes))
    # Weights vary in proportion to their level's mean, so the noise of a mean does too.
    noise = within * np.average(means**2) / sizes
    between = np.average((means - 1) ** 2, weights=sizes) - np.average(noise, weights=sizes)
    if between <= 0:
        return np.ones(len(sizes))
    return means ** (between / (between + noise))


def _given_back(
    log_factors: np.ndarray, weights: np.ndarray, answers: np.ndarray, codes: np.ndarray
) -> np.ndarray:
    """The part of a variable's factor that must stay in the weights after all.

    Small levels borrow from each other. If those that were sampled most also answer differently,
    they would pull the rest their way. So each gets its factor back as far as it borrows: not at
    all while that tie is within one standard error, and in full beyond two.
    """
    people = answers.sum(axis=1)
    borrowed = _SELF_RELIANT / (_SELF_RELIANT + np.bincount(codes, people)[codes])
    influence = weights * borrowed
    log_factors = log_factors - np.average(log_factors, weights=influence * people)
    residuals = answers - people[:, None] * (influence @ answers) / (influence @ people)
    ties = np.array([np.bincount(codes, log_factors * influence * each) for each in residuals.T])
    squared_z = ties.sum(axis=1) ** 2 / ((ties**2).sum(axis=1) + 1e-20)
    return np.exp(np.clip((squared_z.max() - 1) / 3, 0, 1) * borrowed * log_factors)
