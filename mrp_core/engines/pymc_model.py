"""The model description as a non-centred PyMC model, compiled once for each shape."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt

from mrp_core.families import Family, Ordered, Unordered
from mrp_core.model import priors
from mrp_core.model.description import Model
from mrp_core.model.design import KNOWN_SDS, LOG_GAP


@dataclass(frozen=True)
class Shape:
    """All that compiled code depends on. The data, and the number of cells, are swapped in."""

    family: Family
    sd_scales: tuple[float, ...]
    fixed_sds: tuple[int, ...]
    varying: tuple[tuple[int, int, bool], ...]
    """For each varying block: its SD, its room for levels, and whether it is a slope."""


def compile_model(model: Model) -> Any:
    blocks, design = model.terms.blocks, model.design
    fixed = [slot for slot, block in enumerate(blocks) if not block.groups]
    data: dict[str, np.ndarray] = {"predictors": design.values[:, fixed]} if fixed else {}
    varying = []
    for at, (slot, block) in enumerate(list(enumerate(blocks))[len(fixed) :]):
        is_slope = bool(block.predictor.factors)
        varying.append((block.sd, _room(block.size), is_slope))
        data[f"level_{at}"] = design.positions[:, slot] - block.start
        if is_slope:
            data[f"slope_{at}"] = design.values[:, slot]
    if isinstance(model.family, Ordered):
        data["cell"], data["answer"] = chosen = np.nonzero(model.counts)
        data["times"] = model.counts[chosen]
    else:
        data["counts"] = model.counts
    fixed_sds = tuple(blocks[slot].sd for slot in fixed)
    shape = Shape(model.family, tuple(model.terms.sd_scales), fixed_sds, tuple(varying))
    return _compile(shape).with_data(**data)


def read_draws(model: Model, trace: Any) -> tuple[np.ndarray, np.ndarray]:
    """The parameters and learned SDs `[quantity, chain, draw]`, in the description's order."""

    def get(name: str, levels: int | None = None) -> np.ndarray:
        if name not in trace.posterior:
            return np.empty((0, trace.posterior.sizes["chain"], trace.posterior.sizes["draw"]))
        values = trace.posterior[name].to_numpy()[:, :, :levels]
        return values.reshape(*values.shape[:2], -1).transpose(2, 0, 1)

    sizes = [block.size for block in model.terms.blocks if block.groups]
    varying = [get(f"varying_{at}", size) for at, size in enumerate(sizes)]
    noise, sds = np.concatenate([get("fixed"), *varying, get("gaps")]), get("sds")
    every_sd = model.all_sds(sds.reshape(len(sds), noise[0].size)).reshape(-1, *noise.shape[1:])
    return noise * every_sd[model.sd_of_parameter], sds


def _room(levels: int) -> int:
    """Round large terms up a little, so that another sample reuses the compiled model."""
    step = 1 if levels <= 20 else 10 if levels <= 100 else 50
    return -(-levels // step) * step


@lru_cache(maxsize=8)
def _compile(shape: Shape) -> Any:
    # A one-wide predictor is kept as a vector, which PyTensor compiles to faster code.
    width = (shape.family.width,) if isinstance(shape.family, Unordered) else ()
    with pm.Model() as model:
        sds = pt.as_tensor(KNOWN_SDS)
        if shape.sd_scales:
            scales = np.array(shape.sd_scales)
            learned = pm.HalfStudentT("sds", nu=priors.GROUP_SD_DEGREES, sigma=scales)
            sds = pt.concatenate([learned, sds])
        linear = 0
        if count := len(shape.fixed_sds):
            predictors = pm.Data("predictors", np.zeros((2, count)))
            noise = pm.Normal("fixed", shape=(count, *width))
            linear += pt.dot(predictors, (noise.T * sds[list(shape.fixed_sds)]).T)
        for at, (sd, room, is_slope) in enumerate(shape.varying):
            effects = sds[sd] * pm.Normal(f"varying_{at}", shape=(room, *width))
            of_cell = effects[pm.Data(f"level_{at}", np.zeros(2, int))]
            linear += (of_cell.T * pm.Data(f"slope_{at}", np.zeros(2))).T if is_slope else of_cell
        # A potential, since effective counts are not whole numbers.
        pm.Potential("likelihood", _log_likelihood(shape.family, linear))
    return nutpie.compile_pymc_model(model, freeze_model=False)


def _log_likelihood(family: Family, linear: Any) -> Any:
    if isinstance(family, Ordered):
        cutpoints = pt.zeros(1)
        if family.extras:
            log_gaps = KNOWN_SDS[LOG_GAP] * pm.Normal("gaps", shape=family.extras)
            cutpoints = pt.dot(family.spacing, pt.exp(log_gaps))
        edges = pt.concatenate([[-1e3], cutpoints, [1e3]])
        answer, centre = pm.Data("answer", np.zeros(2, int)), linear[pm.Data("cell", [0, 0])]
        lower, upper = edges[answer] - centre, edges[answer + 1] - centre
        side = pt.switch(lower > 0, -1, 1)  # work in the left tail, where erfc is exact
        mass = side * (pt.erfc(-side * upper / 2**0.5) - pt.erfc(-side * lower / 2**0.5)) / 2
        return pt.dot(pm.Data("times", np.ones(2)), pt.log(mass + 1e-300))
    counts = pm.Data("counts", np.ones((2, max(family.shares, 2))))
    if isinstance(family, Unordered):
        return (counts * pt.special.log_softmax(pt.dot(linear, family.contrasts.T), axis=1)).sum()
    return (counts[:, 1] * linear - (counts[:, 0] + counts[:, 1]) * pt.softplus(linear)).sum()
