"""Restores the part of the weights' correction that small levels would absorb.

A respondent of weight w draws their own level's effect towards their answer in proportion to w.
That part of the answer then counts w times in the fit, but only once in the population. To first
order the intercept falls short by the level's conditional variance times the mean score under
squared weights. It is nothing for equal weights or large levels, and two points or more for
strong weights on lone respondents.
"""

from dataclasses import replace

import numpy as np

from mrp_core.model.description import Model, Posterior


def without_weight_bias(model: Model, posterior: Posterior, squares: np.ndarray) -> Posterior:
    """`squares` are the sums of the squared weights, for each category."""
    family, intercept = model.family, model.blocks[0]
    if intercept.columns:
        return posterior
    totals, people = model.counts.sum(axis=0, keepdims=True), model.counts.sum(axis=1)
    overall = family.start(totals)
    excess = squares - totals * squares.sum() / totals.sum()
    score = family.gradient(*overall, excess)[0][0] / totals.sum()
    curvature = family.quadratic(*overall, totals, np.ones(1))[0][0]
    information = curvature.diagonal()[: family.width, None] / totals.sum()

    parameters, sds = posterior.parameters.copy(), model.all_sds(posterior.sds)
    for block in model.blocks:
        if block.groups and not block.predictor.factors:
            axes = len(block.prior.by_axis)
            sizes = np.bincount(block.level_of_cell, people)
            prior = (
                block.prior.multipliers()[:, :, None] * sds[model.sd_places(block.prior.learned)]
            )
            variances = 1 / (prior**-2 + sizes[:, None, None] * information[:axes])
            parameters[:axes] += score[:axes] * np.average(variances, axis=0, weights=sizes)
    return replace(posterior, parameters=parameters)
