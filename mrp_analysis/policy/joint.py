"""The joint model of opinion and policy: from a survey's draws and some votes to its own draws."""

from functools import partial

import numpy as np
import pandas as pd

from mrp_analysis.policy.opinion import Opinion, given_control, smooth
from mrp_analysis.policy.sampler import FLATTENING, PLACES, Rows, run_chain, start_chain
from mrp_analysis.policy.votes import Votes
from mrp_core.engines.mixing import chain_statistics
from mrp_core.errors import InputError
from mrp_core.parallel import for_each

CHAINS, WARM_UP, DRAWS = 4, 100, 500
# The chains' length is doubled, at most this often, until the slope's draws pass two checks.
MOST_DOUBLINGS, LEAST_EFFECTIVE, LARGEST_RHAT = 5, 200, 1.03
_OPERATIONS_A_ROW = 1000  # in a sweep, roughly; this decides only whether threads are used


def sample_joint(
    draws: np.ndarray, predictors: np.ndarray, votes: Votes, seed: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """Draws of the regression on true opinion, in the data's units, and `[area, draw]` of opinion.

    `draws[area, draw]` are the survey's, and `predictors[area, column]` what its model knew.
    """
    random = np.random.default_rng(seed)
    known = np.column_stack([np.ones(len(draws)), predictors])
    predicted = known @ np.linalg.lstsq(known, draws.mean(axis=1))[0]
    for _, control in votes.controls.items():
        of_area = votes.by_area(votes.trials * control) / votes.by_area(votes.trials)
        draws, known = given_control(draws, of_area, known, random), np.c_[known, of_area]

    # Opinion is scaled by the SD of the truth, which is larger than that of the estimates.
    centre, spread = draws.mean(), 2 * np.sqrt(draws.var(axis=0).mean())
    # Where every area is unanimous, as when one law is listed for each year, it decided once.
    is_unanimous = len(votes.area) == len(draws) and not (votes.outcomes % votes.trials).any()
    repeats = votes.trials if is_unanimous else 1
    rows = Rows(
        votes.area,
        votes.design,
        votes.scaled_outcomes / repeats,
        votes.trials / repeats,
        (predicted - predicted.mean()) / spread * bool(predictors.size),
        votes.is_continuous,
        bool((votes.trials / repeats).sum() > len(draws)),
    )
    effects, opinions = _sample(rows, smooth((draws - centre) / spread, random), random)

    centres = np.append(votes.controls.mean(), centre)
    spreads = np.append(2 * votes.controls.std(), spread)
    outcome_centre, outcome_spread = votes.outcome_scale
    slopes = outcome_spread * effects[1:] / spreads[:, None]
    terms = {"opinion": slopes[-1], **dict(zip(votes.controls, slopes[:-1], strict=True))}
    terms["intercept"] = outcome_centre + outcome_spread * effects[0] - centres @ slopes
    return pd.DataFrame(terms).rename_axis("draw"), centre + spread * opinions


def _sample(
    rows: Rows, opinion: Opinion, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    positions, streams = [start_chain(rows) for _ in range(CHAINS)], random.spawn(CHAINS)
    chains = [np.empty(0)] * CHAINS

    def extend(thinning: int, at: int) -> None:
        """Start a chain, or double its length and keep every other draw."""
        warm_up, draws = (WARM_UP, DRAWS) if thinning == 1 else (0, DRAWS // 2)
        more = run_chain(positions[at], rows, opinion, warm_up, draws, thinning, streams[at])
        chains[at] = more if thinning == 1 else np.hstack([chains[at][:, 1::2], more])

    operations = CHAINS * DRAWS * len(rows.area) * _OPERATIONS_A_ROW
    for doublings in range(MOST_DOUBLINGS + 1):
        for_each(partial(extend, 2**doublings), range(CHAINS), operations)
        state, coefficients, opinions = np.split(np.hstack(chains), [PLACES, -len(opinion.means)])
        effects = on_opinion_alone(rows, state, coefficients, opinions)
        slopes = effects[-1].reshape(1, CHAINS, DRAWS)
        effective, rhat = chain_statistics(slopes, slopes[:0])
        if effective >= LEAST_EFFECTIVE and rhat <= LARGEST_RHAT:
            return effects, opinions
    raise InputError(
        "The sampler could not settle on a slope. Give the survey's model an area predictor, use "
        "fewer controls, or if an area's rows nearly all agree, give one row for each area."
    )


def on_opinion_alone(
    rows: Rows, state: np.ndarray, coefficients: np.ndarray, opinions: np.ndarray
) -> np.ndarray:
    """What a regression on the design and true opinion would find in each draw, the slope last.

    The predictors' direct effect is regressed on those. What is left of it joins the areas' noise.
    """
    slope, reach, _, log_area_sd, _ = state
    direct, weights = slope * (1 - reach), rows.trials / rows.trials.sum()
    weighted = rows.design.T * weights
    fitting = np.linalg.solve(weighted @ rows.design, weighted)
    truth, predicted = opinions[rows.area], rows.predicted[rows.area, None]
    of_truth, of_predicted = fitting @ truth, fitting @ predicted
    truth, predicted = truth - rows.design @ of_truth, predicted - rows.design @ of_predicted
    along = weights @ (truth * predicted) / (weights @ truth**2)
    noise = np.exp(2 * log_area_sd) + direct**2 * (weights @ (predicted - along * truth) ** 2)
    others = coefficients + direct * (of_predicted - along * of_truth)
    effects = np.vstack([others, slope * reach + direct * along])
    return effects if rows.is_continuous else effects / np.sqrt(1 + FLATTENING * noise)
