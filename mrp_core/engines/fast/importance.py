"""Draws from the approximation, weighted by the true posterior and then resampled."""

import numpy as np

from mrp_core.engines.fast.approximation import MEAN_DRAWS, Approximation
from mrp_core.engines.fast.gaussian import Gaussian
from mrp_core.engines.fast.proposal import ShapedProposal
from mrp_core.engines.fast.weights import effective_draws, normalise, resample, temper
from mrp_core.model.description import Diagnostic, Posterior, Progress

DRAWS = 1600
LEAST_EFFECTIVE_SHARE = 1000 / DRAWS
_LEAST_EFFICIENCY = 0.3
_LANES = 64
_PILOT_DRAWS = 5 * _LANES
_MEAN_MISFIT = 1.5


def sample_by_importance(
    approximation: Approximation, rng: np.random.Generator, progress: Progress, draws: int
) -> Posterior | None:
    """None when the weights are too uneven for the approximation to be trusted."""
    gaussian, proposal = approximation.gaussian, approximation.proposal
    sds = proposal.draw(_PILOT_DRAWS, rng)
    log_posterior = _weigh(gaussian, sds, rng)[1]
    weights, _ = temper(log_posterior - proposal.log_density(sds), efficiency=0.2)
    shaped = ShapedProposal(proposal.refit(sds, weights), sds, log_posterior, weights)

    batches: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
    drawn, wanted = 0, draws
    while wanted * _LEAST_EFFICIENCY <= draws:
        progress(0.2 + 0.7 * drawn / wanted, "Drawing from the posterior")
        sds, log_density = shaped.draw(-((drawn - wanted) // _LANES) * _LANES, rng)
        parameters, log_weights = _weigh(gaussian, sds, rng)
        batches.append((parameters, sds, log_weights - log_density))
        weights = normalise(np.concatenate([batch[2] for batch in batches]))
        kept = resample(weights, draws, rng)
        # Counting copies allows for the resampling as well as the weights.
        effective, drawn = effective_draws(np.bincount(kept)), len(weights)
        if effective >= LEAST_EFFECTIVE_SHARE * draws:
            parameters, sds = (_join([batch[at] for batch in batches]) for at in (0, 1))
            repair = f"The weights were uneven, so it took {drawn:,} draws instead of {draws:,}."
            diagnostic = Diagnostic(
                "importance sampling", effective, repair=repair if len(batches) > 1 else None
            )
            return Posterior(parameters.take(kept, axis=1), sds.take(kept, axis=1), diagnostic)
        wanted = max(int(0.8 * draws * drawn / effective_draws(weights)), drawn + 2 * _LANES)
    return None


def balanced_draws(approximation: Approximation, rng: np.random.Generator) -> Posterior | None:
    """A few draws in opposite pairs, whose errors cancel in a mean; None for a poor Gaussian."""
    if approximation.misfit > _MEAN_MISFIT:
        return None
    gaussian, proposal = approximation.gaussian, approximation.proposal
    sds = proposal.draw(MEAN_DRAWS, rng)
    conditional = gaussian.given(sds)
    weights = normalise(conditional.log_marginal() - proposal.log_density(sds))
    noise = conditional.noise(rng)
    kept = resample(weights, MEAN_DRAWS, rng)
    parameters = np.hstack([conditional.place(side)[0][:, kept] for side in (noise, -noise)])
    diagnostic = Diagnostic("balanced draws for the mean", 2 * effective_draws(np.bincount(kept)))
    sds = np.tile(sds[:, kept], 2)
    return Posterior(parameters.astype(np.float32, order="C"), sds, diagnostic, mean_only=True)


def _join(batches: list[np.ndarray]) -> np.ndarray:
    return np.hstack(batches) if len(batches) > 1 else batches[0]


def _weigh(
    gaussian: Gaussian, sds: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Parameters for each draw of the SDs, and their log weights but for the SDs' proposal."""
    parameters = np.empty((gaussian.model.size, sds.shape[1]), np.float32)
    log_weights = np.empty(sds.shape[1])
    # Long runs of draws vectorise best, until the factor outgrows the cache.
    entries = len(gaussian.pattern.rows)
    step = _PILOT_DRAWS if entries < 2000 else 2 * _LANES if entries < 20_000 else _LANES
    for start in range(0, sds.shape[1], step):
        draws = slice(start, start + step)
        conditional = gaussian.given(sds[:, draws])
        placed, log_prior = conditional.place(conditional.noise(rng))
        parameters[:, draws], log_weights[draws] = placed, log_prior
    for start in range(0, sds.shape[1], _PILOT_DRAWS):
        draws = slice(start, start + _PILOT_DRAWS)
        log_weights[draws] += gaussian.model.log_likelihood(parameters[:, draws])
    return parameters, log_weights
