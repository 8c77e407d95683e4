"""Shares of a finite population that the survey was drawn from.

The sampled people keep their answers, and everyone else's is simulated in each draw.
"""

import numpy as np

from mrp_core.errors import InputError, listed
from mrp_core.estimates import keyed_random
from mrp_core.estimates.population import PopulationCells
from mrp_core.estimates.prediction import Chances
from mrp_core.estimates.sums import cell_runs, sum_cells
from mrp_core.families import Family
from mrp_core.model.cells import sum_rows
from mrp_core.model.columns import cross, find_rows
from mrp_core.model.fitted import FittedModel

MOST_PEOPLE = 10_000_000


class Simulation:
    """Answers for `people[cell]` people, which depend on their cells' keys and not their order."""

    def __init__(
        self, family: Family, keys: np.ndarray, people: np.ndarray, group_of_cell: np.ndarray
    ) -> None:
        if people.sum() > MOST_PEOPLE:
            raise InputError(f"Answers can be simulated for at most {MOST_PEOPLE:,} people.")
        self._family, self._cell_keys, self._group_of_cell = family, keys, group_of_cell
        self._people = people = people.astype(np.int64)
        self._firsts = np.concatenate([[0], people.cumsum()])
        number_in_cell = np.arange(self._firsts[-1]) - self._firsts[:-1].repeat(people)
        person_keys = keys.repeat(people) + number_in_cell.astype(np.uint64)
        self._keys = keyed_random.scramble(person_keys).astype(np.uint32)

    def count(self, chances: Chances, draws: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """`[group, share, draw]`: the sums of their answers."""
        if not self._family.are_shares:
            return self._measure(chances, draws, shape)
        totals = np.zeros((*shape, len(draws)), np.int32)
        of_draws = keyed_random.draw_keys(draws).astype(np.uint32)
        for cells in cell_runs(len(self._group_of_cell), shape[1] * len(draws)):
            firsts, groups = self._firsts[cells.start :], self._group_of_cell[cells]
            keyed_random.count_simulated(
                self._keys, firsts, of_draws, chances(cells), groups, totals
            )
        return totals

    def _measure(self, means: Chances, draws: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
        """A cell's mean measurement is taken to be normal about its expected value."""

        def of_cells(cells: slice) -> np.ndarray:
            noise = np.empty_like(expected := means(cells))
            keyed_random.normals(self._cell_keys[cells], draws, np.ones(len(draws)), noise[:, 0])
            people = self._people[cells, None, None].clip(1)
            return expected + noise * self._family.spread(expected) / np.sqrt(people)

        return sum_cells(of_cells, self._people[:, None], self._group_of_cell, draws, shape)


def split_population(
    fit: FittedModel, population: PopulationCells
) -> tuple[np.ndarray, Simulation]:
    """The sampled answers `[group, share, 1]`, and a simulation of everyone else."""
    counts, sampled = population.counts, fit.cells.columns
    if (counts % 1).any() or population.plausible.shape[1] > 1:
        raise InputError("A finite population needs one column of whole counts of people.")
    derived = fit.areas.provided if fit.areas else {}
    cells = {name: population.columns[name] for name in sampled if name not in derived}
    if len(cross(cells.values(), len(counts))[1]) < len(counts):
        raise InputError(
            f"For a finite population, the model must have {listed(population.groups)}, to tell "
            "which group each respondent is in."
        )
    cell_of_sampled = find_rows(sampled, len(fit.cells.tallies), cells)
    answers = sum_rows(fit.cells.tallies, cell_of_sampled + 1, len(counts) + 1)
    others = np.concatenate([[0], counts]) - np.rint(answers.sum(axis=1))
    if (others < 0).any():
        row = np.flatnonzero(others[cell_of_sampled + 1] < 0)[:1]
        cell = listed((sampled[name].take(row).values()[0] for name in cells), 12)
        raise InputError(
            f"The survey has more people than the population in the cell {cell}, so it is not a "
            "sample of that population."
        )
    known = sum_rows(answers[1:], population.group_of_cell, len(population.group_counts))
    keys = np.broadcast_to(keyed_random.row_keys(cells, fit.stream, "people"), counts.shape)
    simulation = Simulation(fit.model.family, keys, others[1:], population.group_of_cell)
    return fit.model.family.totals(known)[:, :, None], simulation
