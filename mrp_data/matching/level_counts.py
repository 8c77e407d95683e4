"""A population's people beside a sample's respondents, for each area and level of one variable."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from mrp_core.model.columns import Columns

# Where chance would put this many people, finding none is no accident.
DOZENS = 20

Rows = tuple[Columns, np.ndarray]
"""A table's columns, and how many each of its rows stands for."""


class LevelCounts(NamedTuple):
    """Both tables are `[area, level]`, over every label that either has."""

    areas: list[str]
    levels: list[str]
    people: np.ndarray
    asked: np.ndarray

    def missed(self) -> dict[str, float]:
        """For each level with no respondents, how many chance would have given it.

        Each area is taken to have the respondents that it has.
        """
        sizes, asked = self.people.sum(axis=1), self.asked.sum(axis=1)
        rates = np.divide(asked, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
        expected = zip(self.levels, rates @ self.people, strict=True)
        return dict(compress(expected, self.asked.sum(axis=0) == 0))


def count_levels(name: str, area: str | None, population: Rows, sample: Rows) -> LevelCounts:
    def labels(key: str) -> list[str]:
        known = population[0][key].levels
        return [*known.labels, *sample[0][key].levels.besides(known)]

    areas, levels = labels(area) if area else ["the population"], labels(name)

    def table(columns: Columns, sizes: np.ndarray) -> np.ndarray:
        places = columns[name].levels.positions_in(levels)[columns[name].codes]
        if area:
            places += len(levels) * columns[area].levels.positions_in(areas)[columns[area].codes]
        return np.bincount(places, sizes, len(areas) * len(levels)).reshape(len(areas), -1)

    return LevelCounts(areas, levels, table(*population), table(*sample))
