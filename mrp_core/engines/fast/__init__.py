"""The fast engine: a Gaussian approximation, corrected to the exact posterior.

It tries importance sampling, then its own exact sampler, then NUTS, and stops at the first
that passes its check. docs/model.md describes the method.
"""

from dataclasses import replace

import numpy as np

from mrp_core.compiled import is_compiled
from mrp_core.engines import pymc, tuning
from mrp_core.engines.fast.approximation import approximate
from mrp_core.engines.fast.hamiltonian import sample_by_chains
from mrp_core.engines.fast.importance import balanced_draws, sample_by_importance
from mrp_core.model.description import Model, Posterior, Progress


def sample(model: Model, seed: int, progress: Progress, draws: int, mean_only: bool) -> Posterior:
    if not is_compiled():
        progress(0.0, "First launch: compiling the fast engine, which is done only once")
    rng = np.random.default_rng(seed)
    # A wild draw may overflow; it then has no weight, or its move is rejected.
    with np.errstate(over="ignore", invalid="ignore"):
        approximation = approximate(model, rng, mean_only)
        posterior = (
            (balanced_draws(approximation, rng) if mean_only else None)
            or sample_by_importance(approximation, rng, progress, draws)
            or sample_by_chains(approximation, rng, progress, draws)
        )
    if posterior is None:
        posterior = pymc.sample(
            model, seed, progress, 4 * draws, tuning.LEAST_EFFECTIVE_SHARE * draws
        )
        repair = "The fast samplers failed their checks, so it ran NUTS."
        posterior = replace(posterior, diagnostic=replace(posterior.diagnostic, repair=repair))
    return posterior
