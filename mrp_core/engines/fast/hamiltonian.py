"""The exact sampler for posteriors that the Gaussian does not fit well enough.

Many chains run side by side in the Gaussian's own noise coordinates, where the posterior is close
to a standard normal. Each sweep moves the noise by split Hamiltonian Monte Carlo (Shahbaba et al.
2014), which follows that normal exactly and is kicked only by the misfit, and then the group SDs
by Metropolis-Hastings with the noise held still.
"""

import numpy as np

from mrp_core.engines.fast.approximation import Approximation
from mrp_core.engines.fast.gaussian import Conditional, squares
from mrp_core.engines.fast.importance import LEAST_EFFECTIVE_SHARE
from mrp_core.engines.fast.mixing import chain_statistics
from mrp_core.model.description import Diagnostic, Posterior, Progress

_CHAINS = 32
_WARM_UP_STAGES, _STAGE_SWEEPS = 4, 8
_MOST_THINNING = 32
_MOST_LEAPS = 32
_LARGEST_RHAT = 1.02


class _Chains:
    def __init__(self, approximation: Approximation, rng: np.random.Generator) -> None:
        self.gaussian, self.proposal, self.rng = approximation.gaussian, approximation.proposal, rng
        self.model = self.gaussian.model
        self.leaps = 2
        self.walk = 1.0
        self.conditional = self.gaussian.given(self.proposal.draw(_CHAINS, rng))
        self.noise = 0.3 * self.conditional.noise(rng)
        self.parameters, self.log_weight = self._weigh(self.conditional, self.noise)

    def sweep(self) -> tuple[float, float]:
        """Move every chain; returns how often the noise and the SDs' random walk moved."""
        proposal, moved = self.proposal, self._move_noise()
        if not len(proposal.unit):
            return moved, 0.3
        fresh = proposal.draw(_CHAINS, self.rng)
        self._move_sds(fresh, proposal.log_density(self.sds) - proposal.log_density(fresh))
        steps = self.walk * proposal.spread * self.rng.standard_normal(fresh.shape)
        near = proposal.to_sds(proposal.to_points(self.sds) + steps)
        walked = self._move_sds(near, proposal.log_stretch(near) - proposal.log_stretch(self.sds))
        return moved, walked

    @property
    def sds(self) -> np.ndarray:
        return self.conditional.sds

    def _weigh(self, conditional: Conditional, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        parameters, log_prior = conditional.place(noise)
        return parameters, log_prior + self.model.log_likelihood(parameters)

    def _accept(self, log_ratio: np.ndarray) -> np.ndarray:
        return log_ratio > -self.rng.standard_exponential(_CHAINS)

    def _move_noise(self) -> float:
        conditional, noise = self.conditional, self.noise
        momentum = conditional.noise(self.rng)
        before = self.log_weight - (squares(noise) + squares(momentum)) / 2
        # An occasional short step frees a chain from a corner that is stiffer than the rest.
        shrink = np.where(self.rng.random(_CHAINS) < 0.1, 0.25, 1.0)
        angle = shrink * self.rng.uniform(0.8, 1.2, _CHAINS) * np.pi / 2 / self.leaps
        angle = angle.astype(noise.dtype)
        cos, sin = np.cos(angle / 2), np.sin(angle / 2)
        for _ in range(self.leaps):
            noise, momentum = cos * noise + sin * momentum, cos * momentum - sin * noise
            parameters = conditional.place(noise)[0]
            gradient = self.model.log_likelihood_gradient(parameters)
            momentum += angle * (conditional.noise_gradient(parameters, gradient) + noise)
            noise, momentum = cos * noise + sin * momentum, cos * momentum - sin * noise
        parameters, log_weight = self._weigh(conditional, noise)
        moved = self._accept(log_weight - (squares(noise) + squares(momentum)) / 2 - before)
        self.noise = np.where(moved, noise, self.noise)
        self._keep(moved, parameters, log_weight)
        return float(moved.mean())

    def _move_sds(self, sds: np.ndarray, log_correction: np.ndarray) -> float:
        conditional = self.gaussian.given(sds)
        parameters, log_weight = self._weigh(conditional, self.noise)
        moved = self._accept(log_weight - self.log_weight + log_correction)
        for name in ("sds", "prior_precision", "factor", "shift", "log_volume"):
            np.copyto(getattr(self.conditional, name), getattr(conditional, name), where=moved)
        self._keep(moved, parameters, log_weight)
        return float(moved.mean())

    def _keep(self, moved: np.ndarray, parameters: np.ndarray, log_weight: np.ndarray) -> None:
        self.parameters = np.where(moved, parameters, self.parameters)
        self.log_weight = np.where(moved, log_weight, self.log_weight)


def sample_by_chains(
    approximation: Approximation, rng: np.random.Generator, progress: Progress, draws: int
) -> Posterior | None:
    """None when the chains do not mix within their budget."""
    chains = _Chains(approximation, rng)
    for _ in range(_WARM_UP_STAGES):
        progress(0.3, "Warming up the exact sampler")
        _tune(chains)

    kept = -(-draws // _CHAINS)
    history: list[tuple[np.ndarray, np.ndarray]] = []
    thinning = 1
    while thinning <= _MOST_THINNING:
        while len(history) < 2 * kept:
            progress(0.4 + 0.3 * len(history) / kept, "Running the exact sampler")
            for _ in range(thinning):
                chains.sweep()
            history.append((chains.parameters.astype(np.float32), chains.sds.copy()))
            if len(history) < kept or (len(history) - kept) % (kept // 2):
                continue
            parameters, sds = (np.stack(part, axis=2) for part in zip(*history, strict=True))
            effective, rhat = chain_statistics(chains.model, parameters, sds)
            if effective >= LEAST_EFFECTIVE_SHARE * draws and rhat <= _LARGEST_RHAT:
                repair = "The importance weights were too uneven, so it ran an exact sampler."
                diagnostic = Diagnostic("Hamiltonian Monte Carlo", effective, rhat, repair=repair)
                total = _CHAINS * len(history)
                return Posterior(
                    parameters.reshape(-1, total), sds.reshape(-1, total), diagnostic, _CHAINS
                )
        history, thinning = history[1::2], 2 * thinning
    return None


def _tune(chains: _Chains) -> None:
    seen, rates = [], []
    for _ in range(_STAGE_SWEEPS):
        rates.append(chains.sweep())
        seen.append(chains.sds.copy())
    moved, walked = np.mean(rates, axis=0)
    if moved < 0.7:
        chains.leaps = min(int(chains.leaps * (2.5 if moved < 0.4 else 1.5)), _MOST_LEAPS)
    chains.walk *= float(np.exp(2 * (walked - 0.3)))
    sds = np.hstack(seen)
    chains.proposal = chains.proposal.refit(sds, np.full(sds.shape[1], 1 / sds.shape[1]))
