"""Colour classes for maps. Steps are round numbers, so a reader can tell a value from a colour."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.units import SHARE, Units

# Cynthia Brewer's ColorBrewer schemes, which stay in order for colour-blind readers.
ESTIMATES = ("#f3f9c6", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8", "#253494")
WIDTHS = ("#feebe2", "#fcc5c0", "#fa9fb5", "#f768a1", "#dd3497", "#ae017e", "#7a0177")
ERRORS = ("#b35806", "#f1a340", "#fee0b6", "#f2f2f2", "#d8daeb", "#998ec3", "#542788")
PARTIES = ("#2166ac", "#4393c3", "#92c5de", "#d1e5f0", "#fddbc7", "#f4a582", "#d6604d", "#b2182b")
# Viridis, less its darkest end, which would vanish on a dark page.
STEPS_OF_A_SCALE = ("#5b4a9e", "#31688e", "#21918c", "#5ec962", "#fde725")
_STEPS = np.array([1, 2, 3, 4, 5, 6, 8, 10])
_STEPS_OF_SHARES = (0.001, 0.15)  # the least and the greatest


@dataclass(frozen=True)
class Scale:
    """`colours[i]` fills values up to `breaks[i]`; the two end classes are open."""

    breaks: tuple[float, ...]
    colours: tuple[str, ...]
    labels: tuple[str, ...]  # one for each break, or for named classes one for each colour
    describe: Callable[[float], str] = text.percent

    @property
    def named(self) -> bool:
        return len(self.labels) == len(self.colours)

    def classes(self, values: np.ndarray) -> np.ndarray:
        """The class of each value, and -1 for NaN."""
        return np.where(np.isnan(values), -1, np.searchsorted(self.breaks, values, side="right"))


def estimate_scale(*values: Any, units: Units = SHARE) -> Scale:
    """One scale that spans all the given shares or means."""
    breaks = _round_breaks(values, units)
    return Scale(breaks, ESTIMATES, _labels(breaks, units), units.write)


def width_scale(*widths: Any, units: Units = SHARE) -> Scale:
    """For the widths of intervals round estimates in `units`."""
    breaks = _round_breaks(widths, units)
    return Scale(breaks, WIDTHS, _labels(breaks, units.gap), units.gap.write)


def error_scale(*errors: Any, units: Units = SHARE) -> Scale:
    """For differences between estimates in `units`, with a neutral class round zero."""
    step = _round_step(np.abs(theme.finite(*errors)).max(initial=0) / 7, units)
    breaks = tuple(step * multiple for multiple in (-5, -3, -1, 1, 3, 5))
    labels = _labels(breaks, units.gap, "+")
    return Scale(breaks, ERRORS, labels, lambda value: units.gap.write(value, signed=True))


def vote_scale() -> Scale:
    """A Republican share of the two-party vote: blue below half, red above."""
    breaks = (0.35, 0.40, 0.45, 0.5, 0.55, 0.60, 0.65)
    return Scale(breaks, PARTIES, _labels(breaks, SHARE))


def chance_scale() -> Scale:
    """For the probability that a call is right."""
    breaks = (0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
    return Scale(breaks, WIDTHS[::-1], _labels(breaks, SHARE), text.chance)


def named_scale(names: Sequence[str], colours: Sequence[str]) -> Scale:
    """For values 0, 1, 2... that stand for names."""
    breaks = tuple(i + 0.5 for i in range(len(names) - 1))
    return Scale(breaks, tuple(colours), tuple(names), lambda value: names[int(value)])


def answer_colours(count: int, *, ordered: bool) -> list[str]:
    """A colour for each answer: a ramp for steps on a scale, and distinct hues for choices."""
    if not ordered and count <= len(theme.CATEGORIES):
        return list(theme.CATEGORIES[:count])
    ramp = sample_colorscale(list(STEPS_OF_A_SCALE), count, colortype="tuple")
    return ["#" + bytes(round(255 * part) for part in colour).hex() for colour in ramp]


def _labels(breaks: Sequence[float], units: Units, sign: str = "") -> tuple[str, ...]:
    """Thousands are k, and only the last has a percent sign, to leave room under a small map."""
    size = max(map(abs, breaks))
    divisor, letter = (1e6, "M") if size >= 1e6 else (1e3, "k") if size >= 1e4 else (1, "")
    *first, last = (f"{units.factor * at / divisor:{sign}z.8g}{letter}" for at in breaks)
    return tuple(x.replace("-", "−") for x in (*first, f"{last}%" if units.are_shares else last))


def _round_step(least: float, units: Units) -> float:
    least = least or 10.0 ** -(units.digits or 0) / units.factor
    steps = _STEPS * 10 ** np.floor(np.log10(max(least, 1e-12)))
    step = float(steps[np.searchsorted(steps[:-1], least)])
    return float(np.clip(step, *_STEPS_OF_SHARES)) if units.are_shares else step


def _round_breaks(values: Sequence[Any], units: Units) -> tuple[float, ...]:
    finite = theme.finite(*values)
    # The open end classes take the outliers, which would otherwise flatten the rest.
    low, high = np.quantile(finite, [0.02, 0.98]) if finite.size else (0, 0)
    count = len(ESTIMATES) - 1
    step = _round_step((high - low) / count, units)
    first = round((low + high) / 2 / step - (count - 1) / 2)
    if units.are_shares:
        first = min(first, int(np.ceil(round(1 / step, 6))) - count)
    if low >= 0:
        first = max(first, 1)
    return tuple(float(f"{(first + i) * step:.12g}") for i in range(count))
