"""Ordered scales on which groups may differ in position, in spread and in shape.

This is an adjacent-category logit. A term's effects on the answers' logits are orthogonal
polynomials in their order: a line moves a group along the scale, a parabola polarises it, and
higher degrees change its shape. All but the line have a learned SD of their own, so they stay near
zero until the data ask for them.
"""

from functools import cached_property

import numpy as np

from mrp_core.families.base import Axis
from mrp_core.families.unordered import Unordered

# Shape is left out of a term whose levels are too thinly sampled to show it, or too many to afford.
_RESPONDENTS_AN_AXIS = 25
_MOST_EFFECTS = 2000


class Ordered(Unordered):
    title = "Ordered"
    model = "adjacent-category logistic regression, in which groups may differ in spread and shape"
    is_ordered = True

    @cached_property
    def contrasts(self) -> np.ndarray:
        """Each column has a root mean square of a half, as a yes/no question's has."""
        powers = np.polynomial.legendre.legvander(np.linspace(-1, 1, self.shares), self.width)
        polynomials, triangle = np.linalg.qr(powers)
        return (polynomials * np.sign(triangle.diagonal()))[:, 1:] * np.sqrt(self.shares) / 2

    def axes(self, respondents: np.ndarray) -> list[Axis]:
        typical = np.average(respondents, weights=respondents)
        affordable = min(typical // _RESPONDENTS_AN_AXIS, _MOST_EFFECTS // len(respondents))
        degrees = self.width if len(respondents) <= 10 else int(np.clip(affordable, 2, self.width))
        return [Axis(), *(Axis("shape", at**-0.5) for at in range(1, degrees))]

    def describe_priors(self) -> list[str]:
        return [
            "Effects on spread and shape have their own learned SD in each term, and one for all "
            "the coefficients. It falls with the square root of the polynomial's degree."
        ]
