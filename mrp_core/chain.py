"""The chain of Park, Gelman and Bafumi (2004): votes at all, for a major party, for which one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_core.estimates.population import By
from mrp_core.estimates.poststratify import poststratify
from mrp_core.estimates.summaries import Estimates
from mrp_core.fitting import Fit, fit
from mrp_core.model.columns import series_of
from mrp_core.model.formula import parse_formula

Among = Literal["adults", "voters", "two_party"]

_LINKS_IN_DENOMINATOR = {"adults": 0, "voters": 1, "two_party": 2}


@dataclass(frozen=True)
class Chain:
    fits: tuple[Fit, ...]

    def poststratify(
        self, population: pd.DataFrame, count: str = "n", by: By = None, *, among: Among = "voters"
    ) -> Estimates:
        """The share that says yes to every link, among adults, voters or major-party voters.

        The `population` column is the expected number of people in that denominator.
        """
        links = _LINKS_IN_DENOMINATOR.get(among, len(self.fits))
        if links >= len(self.fits):
            choices = ", ".join(list(_LINKS_IN_DENOMINATOR)[: len(self.fits)])
            raise InputError(f"This chain gives shares among {choices}; not {among!r}.")
        share = poststratify(self.fits, population, count, by)
        if not links:
            return share
        base = poststratify(self.fits[:links], population, count, by, draws=share.values.shape[2])
        values = share.values / base.values
        people = share.population * base.means[:, 0]
        return replace(share, values=values, means=values.mean(axis=2), population=people)


def fit_chain(
    formulas: Sequence[str],
    survey: pd.DataFrame,
    *,
    seed: int = 1,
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
    for link, formula in enumerate(formulas):
        if fits:
            survey = fits[-1].cells.survey[fits[-1].cells.answers.counts[:, 1] > 0]
            if not len(survey):
                raise InputError(f"Nobody said yes to {fits[-1].formula.response!r}.")
        if skip_blanks:
            survey = survey[series_of(survey, parse_formula(formula).response, "survey").notna()]
        # The links' posteriors are independent, so their draws must be too.
        own_seed = int(np.random.SeedSequence([abs(seed), link]).generate_state(1)[0])
        fits.append(fit(formula, survey, family="binary", seed=own_seed, **options))
    return Chain(tuple(fits))
