"""The model description as a non-centred PyMC model, compiled once for each shape."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt

from mrp_core.families import Family
from mrp_core.model.description import Model


class _Varying(NamedTuple):
    sds: tuple[int, ...]
    """For each axis."""
    room: int
    is_slope: bool


@dataclass(frozen=True)
class Shape:
    """All that compiled code depends on. The data, and the number of cells, are swapped in."""

    family: Family
    sd_priors: tuple[tuple[float, ...], ...]
    """As `Model.sd_priors`."""
    shared_sds: tuple[tuple[int, ...], ...]
    """For each block without groups, and each axis."""
    varying: tuple[_Varying, ...]


def compile_model(model: Model) -> Any:
    shared = [block for block in model.blocks if not block.groups]
    data = model.family.symbolic_data(model.counts)
    if shared:
        data["predictors"] = model.design.values[:, : len(shared)]
        data["multipliers"] = np.vstack([block.prior.multipliers() for block in shared])
    varying = []
    for at, block in enumerate(model.blocks[len(shared) :]):
        sds, room = tuple(model.sd_places(block.prior.learned)), _room(block.size)
        varying.append(_Varying(sds, room, bool(block.predictor.factors)))
        data[f"level_{at}"] = block.level_of_cell
        spare = ((0, room - block.size), (0, 0))
        data[f"multipliers_{at}"] = np.pad(block.prior.multipliers(), spare)
        if block.predictor.factors:
            data[f"slope_{at}"] = model.design.values[:, len(shared) + at]
    shared_sds = tuple(tuple(model.sd_places(block.prior.learned)) for block in shared)
    sd_priors = tuple(map(tuple, model.sd_priors))
    shape = Shape(model.family, sd_priors, shared_sds, tuple(varying))
    return _compile(shape).with_data(**data)


def read_draws(model: Model, trace: Any) -> tuple[np.ndarray, np.ndarray]:
    """The parameters and learned SDs `[quantity, chain, draw]`, in the description's order."""

    def get(name: str, levels: int | None = None) -> np.ndarray:
        if name not in trace.posterior:
            return np.empty((0, trace.posterior.sizes["chain"], trace.posterior.sizes["draw"]))
        values = trace.posterior[name].to_numpy()[:, :, :levels]
        return values.reshape(*values.shape[:2], -1).transpose(2, 0, 1)

    sizes = [block.size for block in model.blocks if block.groups]
    varying = [get(f"varying_{at}", size) for at, size in enumerate(sizes)]
    noise, sds = np.concatenate([get("shared"), *varying, get("extras")]), get("sds")
    return noise * model.all_sds(sds)[model.sd_of_parameter] * model.multipliers[:, None, None], sds


def _room(levels: int) -> int:
    """Round large terms up a little, so that another sample reuses the compiled model."""
    step = 1 if levels <= 20 else 10 if levels <= 100 else 50
    return -(-levels // step) * step


@lru_cache(maxsize=8)
def _compile(shape: Shape) -> Any:
    family = shape.family

    def effects(name: str, multipliers: str, sds: Any, size: tuple[int, int]) -> Any:
        scales = pt.specify_shape(pm.Data(multipliers, np.ones(size)), size)
        values = pm.Normal(name, shape=size) * scales * sds
        if family.width == 1:  # a vector, which PyTensor compiles to faster code
            return values[:, 0]
        return pt.dot(values, np.eye(size[1], family.width)) if size[1] < family.width else values

    with pm.Model() as model:
        sds = pt.ones(1)
        scales, degrees, dimensions = np.array(shape.sd_priors)
        if len(scales):
            learned = pm.HalfStudentT("sds", nu=degrees, sigma=scales)
            away_from_zero = -pt.log1p(degrees * (scales / learned) ** 2) / 2
            pm.Potential("further dimensions", pt.dot(dimensions - 1, away_from_zero))
            sds = pt.concatenate([learned, sds])
        linear: Any = 0
        if count := len(shape.shared_sds):
            of_shared = sds[np.array(shape.shared_sds)]
            coefficients = effects("shared", "multipliers", of_shared, (count, family.width))
            linear += pt.dot(pm.Data("predictors", np.zeros((2, count))), coefficients)
        for at, block in enumerate(shape.varying):
            size = (block.room, len(block.sds))
            of_level = effects(f"varying_{at}", f"multipliers_{at}", sds[list(block.sds)], size)
            of_cell = of_level[pm.Data(f"level_{at}", np.zeros(2, int))]
            if block.is_slope:
                of_cell = (of_cell.T * pm.Data(f"slope_{at}", np.zeros(2))).T
            linear += of_cell
        extras = pm.Normal("extras", shape=family.extras) if family.extras else None
        placeholders = family.symbolic_data(np.ones((2, max(family.shares, 2))))
        data = {name: pm.Data(name, values) for name, values in placeholders.items()}
        linear = linear[:, None] if family.width == 1 else linear
        # A potential, since effective counts are not whole numbers.
        pm.Potential("likelihood", family.symbolic_log_likelihood(linear, extras, data))
    return nutpie.compile_pymc_model(model, freeze_model=False)
