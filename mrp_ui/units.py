"""What an estimate is measured in, and so how maps, axes, tables and sentences write it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mrp_analysis.modelling.estimates import Estimates
from mrp_ui import text

# The columns of a table of estimates that are in the estimates' units.
MEASURED = ("estimate", "sd", "lower", "upper", "raw", "weighted", "truth")


@dataclass(frozen=True)
class Units:
    noun: str  # what one value is called
    factor: int = 1  # a value is multiplied by this to be shown
    suffix: str = ""
    digits: int | None = None  # or about three figures, for numbers of unknown size

    @property
    def are_shares(self) -> bool:
        """Whether 50% and majorities mean anything."""
        return self.suffix == "%"

    @property
    def gap(self) -> Units:
        """The units of a difference, an error or a width."""
        return POINTS if self.are_shares else replace(self, noun="difference")

    def write(self, value: float, *, signed: bool = False) -> str:
        """45.7%, +3.2 points or 52,300."""
        digits = text.significant_digits(value) if self.digits is None else self.digits
        number = text.number(self.factor * value, digits, signed=signed)
        return number if math.isnan(value) else number + self.suffix

    def span(self, lower: float, upper: float, *, signed: bool = False) -> str:
        """41.0% to 50.2%, or −1.0 to +3.2 points."""
        first = self.write(lower, signed=signed).removesuffix(POINTS.suffix)
        return f"{first} to {self.write(upper, signed=signed)}"

    def titled(self, title: str) -> str:
        """The title of an axis or column, whose numbers have no room for a word."""
        return f"{title}, points" if self == POINTS else title


SHARE = Units("share", 100, "%", 1)
POINTS = Units("difference", 100, " points", 1)
NUMBER = Units("number")
RATIO = Units("ratio", digits=2)


def units_of(estimates: Estimates) -> Units:
    """Shares, or else means with the digits that give two figures of a typical one's SD."""
    if estimates.are_shares:
        return SHARE
    spread = np.median(estimates.values[..., :100].std(axis=-1))
    size = float(spread or np.abs(estimates.means).max() / 100 or 1)
    return Units("mean", digits=max(0, 1 - math.floor(math.log10(size))))
