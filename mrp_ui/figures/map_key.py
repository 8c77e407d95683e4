"""The key under a map, drawn in the map's own coordinates, since a colour bar draws slowly."""

import numpy as np

from mrp_ui.figures import theme
from mrp_ui.figures.scales import Scale


def map_key(
    scale: Scale, missing: str, middle: float, bottom: float, width: float
) -> tuple[dict[int, list[np.ndarray]], theme.Trace]:
    """A swatch for each class, with -1 for `missing` if that is named, and their text."""
    thickness, top = 0.022 * width, float(bottom) - 0.03 * width
    swatches, words = {}, []

    def swatch(index: int, x: float, y: float, length: float) -> None:
        xs = [x, x + length, x + length, x, x, np.nan]
        ys = [y, y, y - thickness, y - thickness, y, np.nan]
        swatches[index] = [np.column_stack([xs, ys]).astype(np.float32)]

    def entry(index: int, label: str, x: float, y: float) -> None:
        swatch(index, x, y, 0.04 * width)
        words.append((x + 0.055 * width, y - thickness / 2, label[:26], "middle right"))

    left = middle - 0.4 * width
    if scale.named:
        for index, label in enumerate(scale.labels):
            entry(index, label, left + index % 2 * 0.44 * width, top - index // 2 * 0.05 * width)
    else:
        length = 0.8 * width / len(scale.colours)
        for index in range(len(scale.colours)):
            swatch(index, left + index * length, top, length)
        for index, label in enumerate(scale.labels, start=1):
            words.append((left + index * length, top - 0.056 * width, label, "middle center"))
    # The last row is kept even when empty, so that a map holds its size from sample to sample.
    entry(-1, missing, left, min(word[1] for word in words) - 0.035 * width)
    if not missing:
        del swatches[-1]
    xs, ys, labels, positions = zip(*words, strict=True)
    return swatches, theme.words(xs, ys, labels, {"size": 12}) | {"textposition": positions}
