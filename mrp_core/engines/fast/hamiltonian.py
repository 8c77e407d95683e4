"""The exact sampler for posteriors that the Gaussian does not fit well enough.

Many chains run side by side in the Gaussian's own noise coordinates, where the posterior is close
to a standard normal. Each sweep moves the noise by split Hamiltonian Monte Carlo, and then the
group SDs by Metropolis-Hastings moves that suit different cases.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from mrp_core.engines import tuning
from mrp_core.engines.fast.approximation import Approximation
from mrp_core.engines.fast.flow import flow
from mrp_core.engines.fast.gaussian import Conditional
from mrp_core.engines.mixing import chain_statistics
from mrp_core.model.cells import sum_rows
from mrp_core.model.description import Diagnostic, Model, Posterior, Progress


class _State(NamedTuple):
    """The last axis of each array is the chain."""

    sds: np.ndarray
    noise: np.ndarray
    parameters: np.ndarray
    log_likelihood: np.ndarray
    log_weight: np.ndarray


class _Chains:
    def __init__(self, approximation: Approximation, rng: np.random.Generator) -> None:
        self.gaussian, self.proposal, self.rng = approximation.gaussian, approximation.proposal, rng
        self.model = self.gaussian.model
        self.leaps, self.is_one_sided = 2, _one_sided(self.model)
        self.sizes = np.ones(len(self.model.learned))  # large SDs are the ones that need stretching
        self.overlapping = [
            self.model.sd_places([one.prior.learned[0], other.prior.learned[0]])
            for one, other in combinations(self.model.blocks, 2)
            if one.groups == other.groups != () and (one.prior.ties or other.prior.ties)
        ]
        self.conditional = self.gaussian.given(self.proposal.draw(tuning.EXACT_CHAINS, rng))
        self.state = self._at(self.conditional, 0.3 * self._noise())

    def _noise(self) -> np.ndarray:
        return self.gaussian.noise(self.rng, tuning.EXACT_CHAINS)

    def sweep(self) -> float:
        """Move every chain; returns the share whose noise moved."""
        moved = self._move_noise()
        if len(self.proposal.unit):
            self._redraw_sds(1.0)
            if self.rng.random() < tuning.STRETCH_SHARE:
                self._stretch_term()
            else:
                # Only some, so that one awkward SD does not hold back the others.
                self._redraw_sds(0.5)
        for pair in self.overlapping:
            self._turn_sds(pair)
        return moved

    def tune(self) -> None:
        """Run a stage of warm-up, then refit the step, the proposal and the Gaussian to it."""
        stage = [(self.sweep(), self.state) for _ in range(tuning.STAGE_SWEEPS)]
        if (moved := np.mean([rate for rate, _ in stage])) < tuning.LEAST_MOVED:
            growth = 2.5 if moved < tuning.FEW_MOVED else 1.5
            self.leaps = min(int(self.leaps * growth), tuning.MOST_LEAPS)
        sds = np.hstack([state.sds for _, state in stage])
        even = np.full(sds.shape[1], 1 / sds.shape[1])
        self.proposal, self.sizes = self.proposal.refit(sds, even), sds.mean(axis=1)
        self.gaussian.match(
            np.hstack([state.parameters for _, state in stage]), even, tuning.SHORT_STEP
        )
        self.conditional = self.gaussian.given(self.state.sds)
        self.state = self._at(self.conditional, self.conditional.noise_at(self.state.parameters))

    def _at(self, conditional: Conditional, noise: np.ndarray) -> _State:
        parameters, log_prior = conditional.place(noise)
        log_likelihood = self.model.log_likelihood(parameters)
        return _State(
            conditional.sds.copy(), noise, parameters, log_likelihood, log_prior + log_likelihood
        )

    def _accept(self, state: _State, log_ratio: np.ndarray) -> np.ndarray:
        moved = log_ratio > -self.rng.standard_exponential(tuning.EXACT_CHAINS)
        self.state = _State(
            *(np.where(moved, *pair) for pair in zip(state, self.state, strict=True))
        )
        return moved

    def _move_noise(self) -> float:
        # An occasional short step frees a chain from a corner that is stiffer than the rest.
        shrink = np.where(self.rng.random(tuning.EXACT_CHAINS) < 0.1, 0.25, 1.0)
        angle = shrink * self.rng.uniform(0.8, 1.2, tuning.EXACT_CHAINS) * np.pi / 2 / self.leaps
        steps = [(angle / 2, angle), *[(angle, angle)] * (self.leaps - 1), (angle / 2, 0 * angle)]
        noise, log_change = flow(
            self.model, self.conditional, self.state.noise, self._noise(), steps
        )
        state = self._at(self.conditional, noise)
        log_ratio = state.log_weight - self.state.log_weight + log_change
        return float(self._accept(state, log_ratio).mean())

    def _redraw_sds(self, share: float) -> None:
        """Propose fresh values for about that share of the SDs, with the noise held still."""
        old, rng = self.state, self.rng
        fresh = rng.random(old.sds.shape) < share
        sds = np.where(fresh, self.proposal.draw(tuning.EXACT_CHAINS, rng), old.sds)
        self._try_sds(sds, self.proposal.log_density(sds) - self.proposal.log_density(old.sds))

    def _turn_sds(self, pair: list[int]) -> None:
        """Share out anew the variance of two terms over the same levels, which either can hold."""
        sds, angle = self.state.sds.copy(), self.rng.uniform(0, np.pi / 2, tuning.EXACT_CHAINS)
        sds[pair] = np.hypot(*sds[pair]) * [np.cos(angle), np.sin(angle)]
        self._try_sds(sds, 0)

    def _try_sds(self, sds: np.ndarray, log_proposal: np.ndarray | float) -> None:
        conditional = self.gaussian.given(sds)
        new = self._at(conditional, self.state.noise)
        moved = self._accept(new, new.log_weight - self.state.log_weight - log_proposal)
        self.conditional.adopt(conditional, moved)

    def _stretch_term(self) -> None:
        """Scale one SD and its effects together, which mixes where the likelihood is flat.

        Half the chains scale only levels that lack an answer, which the data bound on one side.
        """
        old, rng, model, chains = self.state, self.rng, self.model, tuning.EXACT_CHAINS
        term = rng.choice(len(old.sds), chains, p=self.sizes / self.sizes.sum())
        log_stretch = rng.standard_normal(chains) * 10 ** rng.uniform(-1, 0, chains)
        in_term = model.sd_of_parameter[:, None] == term
        chosen = in_term & (self.is_one_sided[:, None] | (rng.random(chains) < 0.5))
        sds = old.sds * np.exp(log_stretch * (np.arange(len(old.sds))[:, None] == term))
        parameters = old.parameters * np.exp(log_stretch * chosen)

        conditional = self.gaussian.given(sds)
        new = self._at(conditional, conditional.noise_at(parameters))
        log_ratio = new.log_likelihood - old.log_likelihood
        log_ratio += model.sd_log_prior(sds) - model.sd_log_prior(old.sds)
        log_ratio += self.conditional.prior_squares(old.parameters) / 2
        log_ratio -= conditional.prior_squares(parameters) / 2
        log_ratio += log_stretch * (1 + chosen.sum(axis=0) - in_term.sum(axis=0))
        self.conditional.adopt(conditional, self._accept(new, log_ratio))


def _one_sided(model: Model) -> np.ndarray:
    """Whether each parameter is of a level in which nobody gave one of the answers."""
    lacks = np.zeros(model.size + 1, bool)
    for block, start in model.starts.items():
        counts = sum_rows(model.counts, block.level_of_cell, block.size)
        lacks[model.places[start : start + block.size][~counts.all(axis=1)]] = True
    return lacks[:-1]


def sample_by_chains(
    approximation: Approximation, rng: np.random.Generator, progress: Progress, draws: int
) -> Posterior | None:
    """None when the chains do not mix within their budget."""
    chains = _Chains(approximation, rng)
    for _ in range(tuning.WARM_UP_STAGES):
        progress(0.3, "Warming up the exact sampler")
        chains.tune()

    kept = max(-(-draws // tuning.EXACT_CHAINS), tuning.SHORTEST_CHAIN)
    history: list[tuple[np.ndarray, np.ndarray]] = []
    thinning = 1
    while thinning <= tuning.MOST_THINNING:
        while len(history) < 2 * kept:
            progress(0.4 + 0.3 * len(history) / kept, "Running the exact sampler")
            for _ in range(thinning):
                chains.sweep()
            history.append((chains.state.parameters.astype(np.float32), chains.state.sds))
            if len(history) < kept or (len(history) - kept) % (kept // 2):
                continue
            parameters, sds = (np.stack(part, axis=2) for part in zip(*history, strict=True))
            effective, rhat = chain_statistics(parameters, sds)
            if effective >= tuning.LEAST_EFFECTIVE_SHARE * draws and rhat <= tuning.LARGEST_RHAT:
                repair = "The importance weights were too uneven, so it ran an exact sampler."
                diagnostic = Diagnostic("Hamiltonian Monte Carlo", effective, rhat, repair=repair)
                total = tuning.EXACT_CHAINS * len(history)
                return Posterior(
                    parameters.reshape(-1, total),
                    sds.reshape(-1, total),
                    diagnostic,
                    tuning.EXACT_CHAINS,
                )
        history, thinning = history[1::2], 2 * thinning
    return None
