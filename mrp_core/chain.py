"""The chain of Park, Gelman and Bafumi (2004): votes at all, for a major party, for which one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import mul
from typing import Any, Literal

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_core.estimates.calibration import Calibrated
from mrp_core.estimates.population import By, Count, PopulationCells
from mrp_core.estimates.poststratify import poststratify
from mrp_core.estimates.prediction import CellPredictor, Chances, OneFit, Prediction
from mrp_core.estimates.summaries import Estimates
from mrp_core.fitting import Fit, fit
from mrp_core.model.answers import read_answers
from mrp_core.model.cells import counted_rows
from mrp_core.model.columns import series_of
from mrp_core.model.formula import parse_formula

Among = Literal["adults", "voters", "two_party"]

_LINKS_IN_DENOMINATOR = {"adults": 0, "voters": 1, "two_party": 2}


@dataclass(frozen=True)
class Chain:
    fits: tuple[Fit, ...]

    def poststratify(
        self,
        population: pd.DataFrame,
        count: Count = "n",
        by: By = None,
        *,
        among: Among = "voters",
        calibrate: pd.DataFrame | None = None,
        vouched: Collection[str] = (),
    ) -> Estimates:
        """The share that says yes to every link, among adults, voters or major-party voters.

        The `population` column is the expected number of people in that denominator.
        """
        links = _LINKS_IN_DENOMINATOR.get(among, len(self.fits))
        if links >= len(self.fits):
            choices = ", ".join(list(_LINKS_IN_DENOMINATOR)[: len(self.fits)])
            raise InputError(f"This chain gives shares among {choices}; not {among!r}.")
        predictor: CellPredictor = _Product(self.fits, links)
        if calibrate is not None:
            predictor = Calibrated(predictor, calibrate)
        return poststratify(predictor, population, count, by, vouched)


class _Product:
    """No and yes to every link, for those who say yes to the first `base_links`."""

    def __init__(self, fits: tuple[Fit, ...], base_links: int) -> None:
        self.fits, self._base_links = fits, base_links
        self._links = [OneFit(link) for link in fits]
        self.columns = [name for link in self._links for name in link.columns]

    def predict(self, population: PopulationCells) -> Prediction:
        links = [link.predict(population) for link in self._links]

        def chances(draws: np.ndarray) -> Chances:
            factors = [link.chances(draws) for link in links]

            def product(cells: slice) -> np.ndarray:
                reaching = list(accumulate((f(cells) for f in factors), mul, initial=1))
                return np.hstack([reaching[self._base_links] - reaching[-1], reaching[-1]])

            return product

        return Prediction(chances, 2, sum(link.values_per_draw for link in links))


def fit_chain(
    formulas: Sequence[str],
    survey: pd.DataFrame,
    *,
    skip_blanks: bool = False,
    **options: Any,
) -> Chain:
    """Fit yes/no models in turn, each to those who said yes to the one before.

    `skip_blanks` leaves a respondent out from the first link that they did not answer; without it
    that is an error. `options` go to `fit`.
    """
    if isinstance(formulas, str) or len(formulas) < 2:
        raise InputError("A chain needs a list of two or more formulas.")
    if options.get("trials") or options.get("mean_only"):
        raise InputError("A chain needs a row for each respondent, and full fits.")
    fits: list[Fit] = []
    for formula in formulas:
        if fits:
            survey = counted_rows(survey, None, options.get("weights"))
            answers = read_answers(survey, fits[-1].formula.response, "binary", None)
            survey = survey[answers.counts[:, 1] > 0]
            if not len(survey):
                raise InputError(f"Nobody said yes to {fits[-1].formula.response!r}.")
        if skip_blanks:
            survey = survey[series_of(survey, parse_formula(formula).response, "survey").notna()]
        fits.append(fit(formula, survey, family="binary", **options))
    return Chain(tuple(fits))
