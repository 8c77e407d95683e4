"""Cells to a model, and the model to an engine's draws."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from typing import Literal, get_args

import numpy as np
import pandas as pd

from mrp_core.engines import fast, pymc, tuning
from mrp_core.errors import InputError
from mrp_core.families import Family
from mrp_core.model.areas import Areas
from mrp_core.model.cells import Answers, Cells
from mrp_core.model.description import Model, Posterior, Progress
from mrp_core.model.dispersion import with_dispersion
from mrp_core.model.fitted import FittedModel
from mrp_core.model.formula import Formula
from mrp_core.model.open_answers import among_open
from mrp_core.model.terms import Block, build_blocks
from mrp_core.model.ties import LevelOrder
from mrp_core.model.weight_bias import without_weight_bias

Engine = Literal["fast", "pymc"]

LEAST_DRAWS, MOST_DRAWS = 400, 400_000


def check_engine_and_seed(engine: str, seed: int) -> None:
    if engine not in get_args(Engine):
        raise InputError(f"The engine is 'fast' or 'pymc', not {engine!r}.")
    if not 0 <= seed < 2**63 or seed != int(seed):
        raise InputError(f"The seed must be a whole number from zero up, not {seed!r}.")


@dataclass(frozen=True)
class Sampler:
    engine: str = "fast"
    seed: int = 1
    draws: int | None = None
    mean_only: bool = False
    progress: Progress | None = None

    def __post_init__(self) -> None:
        check_engine_and_seed(self.engine, self.seed)
        if self.draws is not None and not LEAST_DRAWS <= self.draws <= MOST_DRAWS:
            raise InputError(f"Ask for {LEAST_DRAWS} to {MOST_DRAWS:,} draws, not {self.draws:,}.")

    def sample(self, model: Model, stream: int) -> Posterior:
        progress = self.progress or (lambda fraction, message: None)
        if self.engine == "fast":
            return fast.sample(model, stream, progress, self.draws or tuning.DRAWS, self.mean_only)
        return pymc.sample(model, stream, progress, self.draws or tuning.NUTS_DRAWS)


def fit_cells(
    formula: Formula,
    cells: Cells,
    answers: Answers,
    sampler: Sampler,
    *,
    areas: Areas | None,
    orders: Mapping[str, LevelOrder],
    neighbours: pd.DataFrame | None,
    is_open: np.ndarray | None,
    revise_priors: Callable[[list[Block], Family], list[Block]],
) -> FittedModel:
    """`orders` are for walks, `neighbours` for spatial terms, and `is_open` as in `among_open`."""
    # The counts join the seed, so that fits to different data have independent draws.
    seeds = int(sampler.seed).to_bytes(8) + cells.tallies.round(6).astype("<f8").tobytes()
    stream = int.from_bytes(blake2b(seeds, digest_size=7).digest())

    def build(family: Family, cells: Cells) -> Model:
        blocks = build_blocks(formula, cells, family, answers.categories, orders, neighbours)
        return Model(revise_priors(blocks, family), family, cells)

    if links := answers.family.alternatives(cells.given.answers, () in formula.fixed):
        pilot = Sampler(draws=LEAST_DRAWS, mean_only=True, progress=sampler.progress)
        model = with_dispersion(links, cells, build, partial(pilot.sample, stream=stream))
    else:
        model = build(answers.family, cells)
    cells, model, posterior = draw_posterior(cells, model, is_open, sampler, stream)
    return FittedModel(formula, answers.categories, cells, areas, model, posterior, stream)


def draw_posterior(
    cells: Cells, model: Model, is_open: np.ndarray | None, sampler: Sampler, stream: int
) -> tuple[Cells, Model, Posterior]:
    note = ""
    if is_open is not None:
        model, cells, note = among_open(model, cells, is_open)
    posterior = without_weight_bias(model, sampler.sample(model, stream))
    return cells, model, replace(posterior, diagnostic=replace(posterior.diagnostic, note=note))
