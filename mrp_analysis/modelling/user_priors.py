"""A user's own priors, from their units to the model's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mrp_core.errors import InputError, listed
from mrp_core.families import Family
from mrp_core.model.priors import NORMAL, LearnedSd
from mrp_core.model.terms import Block

UserPriors = Mapping[str, float | Sequence[float]]
"""By a term's name: an SD's scale, or a coefficient's SD or mean and SD."""

_WIDTHS = (1e-6, 1e3)  # in the model's units; beyond them, arithmetic fails


def with_priors(
    blocks: list[Block], family: Family, priors: UserPriors, width: float
) -> list[Block]:
    """The blocks with these priors in place of the defaults, and then all made `width` as wide."""
    if not priors and width == 1:
        return blocks
    if not 0.01 <= width <= 100:
        raise InputError(f"prior_width lies between 0.01 and 100, not {width!r}.")
    names = [name for block in blocks for name in prior_names(block)]
    if unknown := [name for name in priors if _key(name) not in map(_key, names)]:
        has = listed(dict.fromkeys(names), 30)
        raise InputError(f"The model has no term {listed(unknown)} to give a prior; it has {has}.")
    given = {_key(name): (name, value) for name, value in priors.items()}
    return [_with_prior(block, family, given, width) for block in blocks]


def prior_names(block: Block) -> list[str]:
    """A text column's own name stands for all of its levels."""
    whole = ":".join(factor.column for factor in block.predictor.factors)
    is_text = any(factor.level for factor in block.predictor.factors)
    own = [] if block.groups else [block.name, whole] if is_text else [block.name]
    return [*own, *(f"sd({sd.name})" for sd in block.prior.learned if sd)]


def user_unit(block: Block, family: Family) -> float:
    """What one of the model's units is to the user, for this block's coefficients."""
    return family.unit / block.predictor.scale


def _with_prior(
    block: Block, family: Family, given: Mapping[str, tuple[str, object]], width: float
) -> Block:
    prior, unit, sds = block.prior, user_unit(block, family), []
    own = [
        given[_key(n)] for n in prior_names(block) if _key(n) in given and not n.startswith("sd(")
    ]
    if own:
        mean, sd = _read(*own[0], unit, None if block.predictor.factors else family.origin)
        if mean and family.width > 1 and not family.is_ordered:
            raise InputError(f"Unordered answers have no direction, so {own[0][0]!r} needs mean 0.")
        is_shape = [bool(axis.kind) for axis in family.axes(prior.by_level)]
        kept = list(zip(prior.learned, prior.by_axis, is_shape, strict=False))
        learned, by_axis = zip(
            *((a, b) if shape else (None, sd) for a, b, shape in kept), strict=True
        )
        prior = replace(prior, learned=learned, by_axis=by_axis, mean=mean)
    for each in prior.learned:
        if each and (scale := given.get(_key(f"sd({each.name})"))):
            if np.ndim(np.asarray(scale[1], object)):
                raise InputError(f"The prior for {scale[0]!r} is one number, its scale.")
            each = LearnedSd(
                each.name, _read(*scale, unit if block.groups else family.unit)[1], NORMAL
            )
        sds.append(each and each._replace(scale=width * each.scale))
    by_axis = tuple(x if sd else width * x for sd, x in zip(sds, prior.by_axis, strict=True))
    return replace(block, prior=replace(prior, learned=tuple(sds), by_axis=by_axis))


def _read(
    name: str, value: object, unit: float, origin: float | None = None
) -> tuple[float, float]:
    try:
        *means, sd = np.atleast_1d(np.asarray(value, float)).tolist()
        (mean,) = [(each - (origin or 0)) / unit for each in means] or [0.0]
    except TypeError, ValueError:
        raise InputError(
            f"The prior for {name!r} is an SD, or a mean and an SD, not {value!r}."
        ) from None
    if not (_WIDTHS[0] <= sd / unit <= _WIDTHS[1] and abs(mean) <= _WIDTHS[1]):
        low, high = (f"{unit * each:.2g}" for each in _WIDTHS)
        raise InputError(
            f"The prior for {name!r} needs a width from {low} to {high}, and a mean no larger, not "
            f"{value!r}."
        )
    return mean, sd / unit


def _key(name: str) -> str:
    return "".join(str(name).replace("`", "").split()).casefold()
