"""Survey weights as the number of respondents that each row counts for in the likelihood.

Poststratification corrects for the model's own variables, so the part of the weights that they
explain is divided out, and an oversampled area keeps its information. The rest stays, and is scaled
so that the likelihood has the variance of the weighted mean. docs/model.md has the reasons.
"""

import numpy as np

# Each of these can change an answer; `benchmarks.validity` scores them.
_ROUNDS = 10
# A level with this many respondents leans as much on other levels as on its own, at an SD of 0.3.
_SELF_RELIANT = 45
# An answer's own design effect is believed as far as its respondents outnumber these.
_PRIOR_RESPONDENTS = 10


def effective_weights(
    weights: np.ndarray, answers: np.ndarray, variables: list[np.ndarray]
) -> np.ndarray:
    """`answers` are counts `[row, category]`, and each of `variables` is the rows' level codes."""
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
    return weights / _design_effect(weights, answers)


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


def _design_effect(weights: np.ndarray, answers: np.ndarray) -> float:
    """The variance of the weighted counts over what the likelihood would take it to be.

    This is Kish's factor, or more where a rare answer has the large weights. It is never less,
    since a lone respondent who counted for several would look like an area that is of one mind.
    """
    totals, squares, people = weights @ answers, weights**2 @ answers, answers.sum(axis=0)
    kish = squares.sum() / totals.sum()
    own = np.divide(squares, totals, out=np.full(len(totals), kish), where=totals > 0)
    own += (kish - own) * _PRIOR_RESPONDENTS / (_PRIOR_RESPONDENTS + people)
    shares = totals / totals.sum()
    squared_residuals = ((np.eye(len(shares)) - shares) ** 2).sum(axis=1)
    return max(kish, float(np.average(own, weights=shares * squared_residuals + 1e-20)))
