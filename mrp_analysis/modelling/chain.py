"""The chain of Park, Gelman and Bafumi (2004): votes at all, for a major party, for which one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from mrp_analysis.modelling.estimates import Estimates
from mrp_analysis.modelling.estimating import estimate
from mrp_analysis.modelling.fit import Fit, fit
from mrp_analysis.modelling.saving import save_fits
from mrp_core.errors import InputError
from mrp_core.estimates.population import By, Count
from mrp_core.estimates.prediction import Chances, Prediction
from mrp_core.families import FamilyName
from mrp_core.model.columns import series_of
from mrp_core.model.formula import parse_formula
from mrp_data.meaning.answers import read_answers, rows_that_count

Among = Literal["adults", "voters", "two_party"]

_LINKS_IN_DENOMINATOR = {"adults": 0, "voters": 1, "two_party": 2}


@dataclass(frozen=True, repr=False)
class Chain:
    """Fits to nested questions, such as turnout and then party. `fit_chain` makes one.

    >>> import pandas as pd
    >>> poll = pd.DataFrame({"voted": [1, 1, 1, 0] * 250, "red": [1, 1, 0, None] * 250})
    >>> chain = mrp.fit_chain(["voted ~ 1", "red ~ 1"], poll)
    >>> chain.poststratify(pd.DataFrame({"n": [100]}), among="adults").means.round(2)
    array([[0.5]])
    """

    fits: tuple[Fit, ...]

    def __repr__(self) -> str:
        links = (f"{at}. {link!r}" for at, link in enumerate(self.fits, 1))
        return "\n".join([f"Chain of {len(self.fits)} fits.", *links])

    def poststratify(
        self,
        population: pd.DataFrame,
        count: Count = "n",
        by: By = None,
        *,
        among: Among = "voters",
        **options: Any,
    ) -> Estimates:
        """Shares of the last link's answers, among adults, voters or major-party voters.

        The `population` column is the expected number of people in that denominator. `options`
        are those of `Fit.poststratify`.
        """
        links = _LINKS_IN_DENOMINATOR.get(among, len(self.fits))
        if links >= len(self.fits):
            choices = ", ".join(list(_LINKS_IN_DENOMINATOR)[: len(self.fits)])
            raise InputError(f"This chain gives shares among {choices}; not {among!r}.")
        if options.get("finite"):
            raise InputError("A chain cannot estimate a finite population's own shares.")
        estimates = estimate(self.fits, population, count, by, partial(_product, links), **options)
        return replace(estimates, has_bystanders=links < len(self.fits) - 1)

    def save(self, path: str | Path) -> None:
        """Write every link to one file for `load_fit`, as `Fit.save` does."""
        save_fits(self.fits, path)


def _product(base_links: int, links: list[Prediction]) -> Prediction:
    """The last link's answers, after any others, of those who pass the first `base_links`."""
    has_rest = links[-1].answers == 1 or base_links < len(links) - 1

    def chances(draws: np.ndarray) -> Chances:
        factors = [link.chances(draws) for link in links]

        def product(cells: slice) -> np.ndarray:
            *steps, answers = (factor(cells) for factor in factors)
            answers *= prod(steps)
            if not has_rest:
                return answers
            rest = prod(steps[:base_links]) - answers.sum(axis=1, keepdims=True)
            return np.hstack([np.maximum(rest, 0), answers])

        return product

    size, fits = sum(link.values_per_draw for link in links), tuple(link.fits[0] for link in links)
    return Prediction(chances, links[-1].answers + has_rest, size, fits)


def fit_chain(
    formulas: Sequence[str],
    survey: pd.DataFrame,
    *,
    family: FamilyName | None = None,
    skip_blanks: bool = False,
    **options: Any,
) -> Chain:
    """Fit models in turn, each to those who said yes to the one before.

    The last may be a choice among many, and takes `family`, `standing` and `priors`. Other
    `options` go to every `fit`. `skip_blanks` leaves a respondent out from the first link that
    they did not answer; without it that is an error.

    >>> import pandas as pd
    >>> poll = pd.DataFrame({"voted": [1, 1, 1, 1, 0] * 200, "party": [*"AABC", None] * 200})
    >>> chain = mrp.fit_chain(["voted ~ 1", "party ~ 1"], poll)
    >>> chain.poststratify(pd.DataFrame({"n": [100]})).table()["estimate"].round(2).tolist()
    [0.5, 0.25, 0.25]
    """
    if isinstance(formulas, str) or len(formulas) < 2:
        raise InputError("A chain needs a list of two or more formulas.")
    if options.get("trials") or options.get("mean_only"):
        raise InputError("A chain needs a row for each respondent, and full fits.")
    last = {name: options.pop(name) for name in ("standing", "priors") if name in options}
    fits: list[Fit] = []
    for formula in formulas:
        if fits:
            survey = rows_that_count(survey, None, options.get("weights"))
            answers = read_answers(survey, fits[-1].formula.response, "binary", None)
            survey = survey[answers.counts[:, 1] > 0]
            if not len(survey):
                raise InputError(f"Nobody said yes to {fits[-1].formula.response!r}.")
        if skip_blanks:
            survey = survey[series_of(survey, parse_formula(formula).response, "survey").notna()]
        own = last | {"family": family} if len(fits) == len(formulas) - 1 else {"family": "binary"}
        fits.append(fit(formula, survey, **options, **own))
    if not fits[-1].model.family.are_shares:
        raise InputError("A chain ends in a choice, not in an amount.")
    return Chain(tuple(fits))
