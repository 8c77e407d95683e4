"""Fit the Gaussian likelihood and the proposal for the group SDs to each other, in rounds."""

from dataclasses import dataclass

import numpy as np

from mrp_core.engines import tuning
from mrp_core.engines.fast.gaussian import Gaussian
from mrp_core.engines.fast.proposal import Proposal
from mrp_core.engines.fast.weights import temper
from mrp_core.model.description import Model


@dataclass(frozen=True, eq=False)
class Approximation:
    gaussian: Gaussian
    proposal: Proposal
    misfit: float
    """The SD over draws of the true log likelihood less the Gaussian one."""
    is_softened: bool


def approximate(model: Model, rng: np.random.Generator, mean_only: bool = False) -> Approximation:
    draws = tuning.MEAN_DRAWS if mean_only else tuning.ROUND_DRAWS
    close = tuning.CLOSE_FOR_MEAN if mean_only else tuning.CLOSE_MISFIT
    close *= max(1, model.size / 1000) ** 0.5  # each parameter adds a little that no round removes
    gaussian = Gaussian(model, has_few_draws=mean_only)
    proposal = Proposal.first_guess(gaussian.standard_errors(), model.sd_scales)
    misfit, softened = np.inf, 0
    for round_ in range(tuning.MOST_ROUNDS):
        sds = proposal.draw(draws, rng)
        conditional = gaussian.given(sds)
        log_marginal = conditional.log_marginal()
        weights, power = temper(log_marginal - proposal.log_density(sds), tuning.ROUND_EFFICIENCY)
        proposal = proposal.refit(sds, weights)
        if power < 1 and 1 < round_ < tuning.MOST_ROUNDS - 1 and round_ % 4:
            continue  # the SDs are still on their way, which needs no pass over the cells
        parameters, log_prior = conditional.place(gaussian.noise(rng, draws))

        before = misfit
        if round_ > 0 or mean_only:
            fits = model.log_likelihood(parameters)
            misfit = _variance(log_prior + fits - log_marginal, weights) ** 0.5
            # Few yeses leave long tails on one side, which only a wider Gaussian reaches. Twice the
            # likelihood's variance is how many parameters the data bear on.
            is_poor = not mean_only and misfit > tuning.SOFT_MISFIT and power > tuning.ROUGH_POWER
            if softened or (is_poor and 2 * _variance(fits, weights) < tuning.FEW_INFORMED):
                gaussian.match(parameters, weights)
                gaussian.soften(parameters @ weights, tuning.SOFTENING)
                if (softened := softened + 1) == tuning.SOFT_ROUNDS:
                    break
                continue
        stalled = tuning.STALLED[0] * before < misfit < tuning.STALLED[1] * before
        is_late = round_ > tuning.EARLY_ROUNDS
        gaussian.match(parameters, weights, tuning.SHORT_STEP if stalled or is_late else 1.0)
        settled = misfit < close or (stalled and (misfit < 1 or is_late))
        if settled and power > (tuning.ROUGH_POWER if mean_only else tuning.SETTLED_POWER):
            break
    return Approximation(gaussian, proposal, misfit, softened > 0)


def _variance(values: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ (values - weights @ values) ** 2)
