"""Colour classes for maps. Steps are round numbers, so a reader can tell a value from a colour."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from mrp_ui import text
from mrp_ui.figures import theme

# Cynthia Brewer's ColorBrewer schemes, which stay in order for colour-blind readers.
SHARES = ("#f3f9c6", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8", "#253494")
WIDTHS = ("#feebe2", "#fcc5c0", "#fa9fb5", "#f768a1", "#dd3497", "#ae017e", "#7a0177")
ERRORS = ("#b35806", "#f1a340", "#fee0b6", "#f2f2f2", "#d8daeb", "#998ec3", "#542788")
PARTIES = ("#2166ac", "#4393c3", "#92c5de", "#d1e5f0", "#fddbc7", "#f4a582", "#d6604d", "#b2182b")
# Viridis, less its darkest end, which would vanish on a dark page.
STEPS_OF_A_SCALE = ("#5b4a9e", "#31688e", "#21918c", "#5ec962", "#fde725")
_STEPS = np.array([0.1, 0.2, 0.5, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15]) / 100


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


def share_scale(*shares: Any) -> Scale:
    """One scale that spans all the given shares."""
    breaks = _round_breaks(shares, len(SHARES) - 1)
    return Scale(breaks, SHARES, _percentages(breaks))


def width_scale(*widths: Any) -> Scale:
    """For interval widths and other sizes in points."""
    breaks = _round_breaks(widths, len(WIDTHS) - 1)
    return Scale(breaks, WIDTHS, tuple(f"{100 * at:.4g}" for at in breaks), text.points)


def error_scale(*errors: Any) -> Scale:
    """For differences in points, with a neutral class round zero."""
    unit = _round_step(np.abs(_finite(errors)).max() / 7)
    breaks = tuple(unit * multiple for multiple in (-5, -3, -1, 1, 3, 5))
    labels = tuple(f"{100 * at:+.3g}".replace("-", "−") for at in breaks)
    return Scale(breaks, ERRORS, labels, lambda value: text.points(value, signed=True))


def vote_scale() -> Scale:
    """A Republican share of the two-party vote: blue below half, red above."""
    breaks = (0.35, 0.40, 0.45, 0.5, 0.55, 0.60, 0.65)
    return Scale(breaks, PARTIES, _percentages(breaks))


def chance_scale() -> Scale:
    """For the probability that a call is right."""
    breaks = (0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
    return Scale(breaks, WIDTHS[::-1], _percentages(breaks), text.chance)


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


def _percentages(breaks: Sequence[float]) -> tuple[str, ...]:
    """Only the last has its sign, which leaves room under a small map."""
    *first, last = (f"{100 * at:.4g}" for at in breaks)
    return (*first, f"{last}%")


def _finite(values: Sequence[Any]) -> np.ndarray:
    joined = np.concatenate([np.ravel(np.asarray(part, float)) for part in values])
    return joined[np.isfinite(joined)] if np.isfinite(joined).any() else np.zeros(1)


def _round_step(least: float) -> float:
    return float(_STEPS[min(np.searchsorted(_STEPS, least), len(_STEPS) - 1)])


def _round_breaks(values: Sequence[Any], count: int) -> tuple[float, ...]:
    # The open end classes take the outliers, which would otherwise flatten the rest.
    low, high = np.quantile(_finite(values), [0.02, 0.98])
    step = _round_step((high - low) / count)
    first = round((low + high) / 2 / step - (count - 1) / 2)
    first = max(1, min(first, int(np.ceil(1 / step)) - count))
    return tuple(round((first + i) * step, 6) for i in range(count))
