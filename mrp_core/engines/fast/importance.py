"""Draws from the approximation, weighted by the true posterior and then resampled."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from mrp_core.engines import tuning
from mrp_core.engines.fast.approximation import Approximation
from mrp_core.engines.fast.flow import skew
from mrp_core.engines.fast.gaussian import Gaussian
from mrp_core.engines.fast.proposal import Proposal, ShapedProposal
from mrp_core.engines.fast.weights import effective_draws, normalise, resample, temper
from mrp_core.model.description import Diagnostic, Posterior, Progress
from mrp_core.parallel import for_each


class _Batch(NamedTuple):
    proposal: Proposal | ShapedProposal
    sds: np.ndarray
    parameters: list[np.ndarray]
    log_posterior: np.ndarray


def sample_by_importance(
    approximation: Approximation, rng: np.random.Generator, progress: Progress, draws: int
) -> Posterior | None:
    """None when the weights are too uneven for the approximation to be trusted."""
    misfit = approximation.misfit
    sample = partial(_sample, approximation, rng, progress, draws)
    is_close = misfit < tuning.SKEW_MISFIT or approximation.is_softened
    posterior = sample(skewed=False) if is_close else None
    if posterior is None and misfit > tuning.NO_SKEW_MISFIT:
        return sample(skewed=True)
    return posterior


def _sample(
    approximation: Approximation,
    rng: np.random.Generator,
    progress: Progress,
    draws: int,
    skewed: bool,
) -> Posterior | None:
    """Batches of draws, until enough of them count.

    A pilot shapes the proposal for the SDs. Each further batch is aimed where the weights so far
    are too large, and every draw is weighed against the mixture of all the batches' proposals
    (Cornuet et al. 2012).
    """
    gaussian, base = approximation.gaussian, approximation.proposal
    sds = base.draw(tuning.PILOT_DRAWS, rng)
    pilot = _Batch(base, sds, *_weigh(gaussian, sds, rng, skewed))
    weights, _ = temper(pilot.log_posterior - base.log_density(sds), tuning.PILOT_EFFICIENCY)
    base = base.refit(sds, weights)
    proposal: Proposal | ShapedProposal = ShapedProposal(base, sds, pilot.log_posterior, weights)

    batches, log_mixture = [pilot], _log_share(pilot, sds)
    drawn, wanted = tuning.PILOT_DRAWS, draws + tuning.SPARE_DRAWS
    while drawn * tuning.LEAST_EFFICIENCY < draws:
        progress(0.2 + 0.7 * drawn / wanted, "Drawing from the posterior")
        sds = proposal.draw(-((drawn - wanted) // tuning.VECTOR_DRAWS) * tuning.VECTOR_DRAWS, rng)
        batches.append(_Batch(proposal, sds, *_weigh(gaussian, sds, rng, skewed)))
        for_new = np.logaddexp.reduce([_log_share(batch, sds) for batch in batches[:-1]])
        sds = np.hstack([batch.sds for batch in batches])
        log_mixture = np.logaddexp(np.append(log_mixture, for_new), _log_share(batches[-1], sds))
        log_weights = np.hstack([batch.log_posterior for batch in batches]) - log_mixture
        weights = normalise(log_weights)
        kept = resample(weights, draws, rng)
        # Counting copies allows for the resampling as well as the weights.
        effective, drawn = effective_draws(np.bincount(kept)), len(weights)
        if effective >= tuning.LEAST_EFFECTIVE_SHARE * draws:
            parameters = np.hstack([run for batch in batches for run in batch.parameters])
            repair = f"The weights were uneven, so it took {drawn:,} draws instead of {draws:,}."
            diagnostic = Diagnostic(
                "importance sampling", effective, repair=repair if len(batches) > 2 else None
            )
            return Posterior(parameters.take(kept, axis=1), sds.take(kept, axis=1), diagnostic)
        worth = effective_draws(weights)
        if worth < tuning.LEAST_EFFICIENCY_A_BATCH * (len(batches) - 1) * drawn:
            break
        proposal = base.refit(sds, temper(2 * log_weights, tuning.AIMING_EFFICIENCY)[0])
        more = int(tuning.BATCH_OF_NEEDED * draws * drawn / worth) - drawn
        wanted = drawn + int(np.clip(more, 2 * tuning.VECTOR_DRAWS, tuning.LARGEST_BATCH * draws))
    return None


def _log_share(batch: _Batch, sds: np.ndarray) -> np.ndarray:
    """The batch's part of the mixture's density."""
    return batch.proposal.log_density(sds) + np.log(batch.sds.shape[1])


def balanced_draws(approximation: Approximation, rng: np.random.Generator) -> Posterior | None:
    """A few draws in opposite pairs, whose errors cancel in a mean; None for a poor Gaussian."""
    if approximation.misfit > tuning.LARGEST_MEAN_MISFIT:
        return None
    gaussian, proposal = approximation.gaussian, approximation.proposal
    sds = proposal.draw(tuning.MEAN_DRAWS, rng)
    conditional = gaussian.given(sds)
    weights = normalise(conditional.log_marginal() - proposal.log_density(sds))
    noise = gaussian.noise(rng, tuning.MEAN_DRAWS)
    kept = resample(weights, tuning.MEAN_DRAWS, rng)
    parameters = np.hstack([conditional.parameters_at(side)[:, kept] for side in (noise, -noise)])
    diagnostic = Diagnostic("balanced draws for the mean", 2 * effective_draws(np.bincount(kept)))
    sds = np.tile(sds[:, kept], 2)
    return Posterior(parameters.astype(np.float32, order="C"), sds, diagnostic, mean_only=True)


def _weigh(
    gaussian: Gaussian, sds: np.ndarray, rng: np.random.Generator, skewed: bool
) -> tuple[list[np.ndarray], np.ndarray]:
    """Runs of parameters for the SDs' draws, and their log weights but for the SDs' proposal."""
    model, total, entries = gaussian.model, sds.shape[1], len(gaussian.pattern.rows)
    log_weights = np.zeros(total)
    # Long runs of draws vectorise best, until the factor outgrows the cache.
    step = tuning.VECTOR_DRAWS * (5 if entries < 2000 else 2 if entries < 8000 else 1)

    def runs() -> Iterator[tuple[slice, list[np.ndarray]]]:
        for start in range(0, total, step):
            count = min(step, total - start)
            noises = [gaussian.noise(rng, count) for _ in range(1 + skewed)]
            yield slice(start, start + step), noises

    def weigh(run: tuple[slice, list[np.ndarray]]) -> np.ndarray:
        draws, (noise, *momentum) = run
        conditional = gaussian.given(sds[:, draws])
        if skewed:
            noise, log_weights[draws] = skew(model, conditional, noise, *momentum)
        placed, log_prior = conditional.place(noise)
        placed = placed.astype(np.float32, copy=False)
        log_weights[draws] += log_prior + model.log_likelihood(placed)
        return placed

    # A factorisation costs about the square of its entries over twice its columns.
    each = 8 * model.counts.size * (1 + 2 * skewed) + 4 * entries + entries**2 / (2 * model.size)
    return for_each(weigh, runs(), total * each), log_weights
