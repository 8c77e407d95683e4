"""`fit` and `Fit`: read a survey's answers and dates, fit the model, and look inside it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from mrp_analysis.modelling.checks import coefficients
from mrp_analysis.modelling.checks.arviz_export import to_arviz
from mrp_analysis.modelling.checks.priors import describe_priors, prior_table
from mrp_analysis.modelling.estimates import Estimates
from mrp_analysis.modelling.estimating import estimate
from mrp_analysis.modelling.saving import save_fits
from mrp_analysis.modelling.standing import stands
from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_analysis.modelling.user_priors import UserPriors, with_priors
from mrp_core.estimates.population import By, Count
from mrp_core.families import FamilyName
from mrp_core.fitting import Engine, Sampler, fit_cells
from mrp_core.model.cells import rows_to_cells
from mrp_core.model.columns import check_tables
from mrp_core.model.description import Diagnostic, Progress
from mrp_core.model.formula import parse_formula
from mrp_data.matching.area_keys import attach_areas
from mrp_data.meaning.answers import read_answers, rows_that_count
from mrp_data.meaning.periods import in_periods, order_of, with_date_units
from mrp_data.meaning.styled_numbers import check_not_styled


@dataclass(frozen=True, eq=False, repr=False)
class Fit(SurveyFit):
    """A fitted model. Intervals are central, and 90% unless `level` says otherwise.

    >>> data = mrp.load_dataset("cces-2016")
    >>> poll = data.survey.dropna(subset="liberal").sample(1000, random_state=1)
    >>> fit = mrp.fit("liberal ~ pres_vote + (1|state)", poll, areas=data.areas)
    >>> fit.coefficients()["term"].tolist(), fit.group_sds()["term"].tolist()
    (['Intercept', 'pres_vote'], ['state'])
    """

    def __repr__(self) -> str:
        return (
            f"Fit of {self.formula} to {self.respondents:,} respondents. {self.diagnostic.verdict}"
        )

    @property
    def diagnostic(self) -> Diagnostic:
        return self.posterior.diagnostic

    def poststratify(
        self,
        population: pd.DataFrame,
        count: Count = "n",
        by: By = None,
        *,
        finite: bool = False,
        calibrate: pd.DataFrame | Sequence[pd.DataFrame] | None = None,
        standing: pd.DataFrame | None = None,
        vouched: Collection[str] = (),
    ) -> Estimates:
        """Weight each cell's prediction by its `count`, for each group of `by` or for the total.

        `finite` says that the survey is a sample of this very table, and targets the table's own
        mean. `calibrate` holds known totals, in one table or several: `share`, the columns that say
        where, and `category` if there are several answers. `standing` has an area and a `category`
        for each candidate. Several columns of `count` are equally plausible tables, which the draws
        take in turn. Columns that are `vouched` for are not checked against the survey or model.
        """
        return estimate(
            (self,),
            population,
            count,
            by,
            vouched=vouched,
            finite=finite,
            calibrate=calibrate,
            standing=standing,
        )

    def describe_priors(self) -> list[str]:
        """The priors that this fit used, in words and in the user's units."""
        return describe_priors(self)

    def priors(self, level: float = 0.9) -> pd.DataFrame:
        """Each prior's median and interval beside its posterior's, by the names `fit` takes."""
        return prior_table(self, level)

    def coefficients(self, level: float = 0.9) -> pd.DataFrame:
        """The coefficients outside the groups, in the predictors' own units."""
        return coefficients.term_table(self, coefficients.coefficient_draws(self), level)

    def group_sds(self, level: float = 0.9) -> pd.DataFrame:
        """How much each varying term varies."""
        return coefficients.term_table(self, coefficients.group_sd_draws(self), level)

    def effects(self, term: str, level: float = 0.9, *, total: bool = False) -> pd.DataFrame:
        """Each level's effect; with `total`, each area's, plus what the area table says of it."""
        return coefficients.effects(self, term, level, total)

    def save(self, path: str | Path) -> None:
        """Write a file for `load_fit`, with no code and no respondent's row or answer."""
        save_fits([self], path)

    def to_arviz(self, *, log_likelihood: bool | None = None) -> Any:
        """The draws for ArviZ. The pointwise log likelihood is included unless it is huge."""
        return to_arviz(self, log_likelihood)


def fit(
    formula: str,
    survey: pd.DataFrame,
    *,
    areas: pd.DataFrame | None = None,
    engine: Engine | str = "fast",
    seed: int = 1,
    family: FamilyName | None = None,
    trials: str | None = None,
    weights: str | None = None,
    neighbours: pd.DataFrame | None = None,
    standing: pd.DataFrame | None = None,
    priors: UserPriors | None = None,
    prior_width: float = 1.0,
    vouched: Collection[str] = (),
    draws: int | None = None,
    mean_only: bool = False,
    progress: Progress | None = None,
) -> Fit:
    """Fit a multilevel model to a survey with a row a respondent, or yes counts out of `trials`.

    `areas` has a row an area, keyed by a column of the survey. `weights` enter as effective cell
    counts. `neighbours` has a row for each pair of areas that touch, for `spatial`. `standing` has
    an area and a `category` for each candidate. `priors` gives an SD a scale, or a coefficient a
    mean and SD, and `prior_width` stretches them all. An answer that is `vouched` for is not
    searched for missing codes. `draws` overrides the engine's own number. `mean_only` lets the fast
    engine skip the intervals. `progress(fraction, message)` may raise to cancel.

    >>> data = mrp.load_dataset("cces-2016")
    >>> poll = data.survey.dropna(subset="liberal").sample(1000, random_state=1)
    >>> mrp.fit("liberal ~ (1|race) + (1|state)", poll)
    Fit of liberal ~ (1|race) + (1|state) to 1,000 respondents. Passed its checks: ...
    """
    sampler = Sampler(engine, seed, draws, mean_only, progress)
    check_tables(survey=survey, areas=areas, standing=standing)
    survey = rows_that_count(survey, trials, weights)
    parsed = with_date_units(parse_formula(formula), survey)
    survey = in_periods(survey, parsed, "survey")
    areas = areas if areas is None else in_periods(areas, parsed, "area table")
    attached = attach_areas(parsed, survey, areas)
    answers = read_answers(survey, parsed.response, family, trials, vouched)
    cells = rows_to_cells(parsed, survey, answers, attached, weights)
    for name in parsed.predictors:
        check_not_styled(cells.columns[name].levels)
    walked = {name: cells.columns[name].levels for name, *_ in parsed.walks}
    is_open = None
    if standing is not None:
        is_open = stands(standing, answers.categories, cells.columns, len(cells.counts))
    fitted = fit_cells(
        parsed,
        cells,
        answers,
        sampler,
        areas=attached,
        orders={name: order_of(levels, parsed.date_unit(name)) for name, levels in walked.items()},
        neighbours=neighbours,
        is_open=is_open,
        revise_priors=partial(with_priors, priors=priors or {}, width=prior_width),
    )
    return Fit(
        **vars(fitted),
        engine=engine,
        seed=seed,
        survey_columns=frozenset(survey.columns.tolist()),
        area_columns=frozenset(() if areas is None else areas.columns.tolist()),
        standing=None if standing is None else standing.copy(),
    )
