"""The problems that are timed, and the ways in which a user may present one."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import mrp_core as mrp
from benchmarks.simulation import simulate
from mrp_core.model.formula import parse_formula
from mrp_core.model.variants import variant_formula
from mrp_data.geography.outlines import us_counties

GRID = ["state", "sex", "race", "age", "education"]
QUESTIONS = ["ban.gaymarr", "iraq.timetable.yes", "mil.terrcamp"]
RARE = 2 * ["m.lwv", "m.cca"]  # 1.2% and 1.3% say yes


class Problem(NamedTuple):
    formula: str
    survey: pd.DataFrame
    population: pd.DataFrame
    areas: pd.DataFrame | None
    by: list[str]
    options: dict[str, Any]

    def solve(self, seed: int) -> mrp.Fit:
        fit = mrp.fit(self.formula, self.survey, areas=self.areas, seed=seed, **self.options)
        fit.poststratify(self.population, by=self.by).table()
        return fit

    def as_text(self) -> Problem:
        """As read from files: plain text, rows in no order, and area predictors in both tables."""
        formula = parse_formula(self.formula)
        used = [name for name in formula.columns if name not in self.survey]

        def plain(table: pd.DataFrame) -> pd.DataFrame:
            if self.areas is not None:
                table = table.merge(self.areas[[self.by[0], *used]], on=self.by[0])
            table = table.astype({name: str for name in formula.groups if name in table})
            return table.sample(frac=1, random_state=0)

        return self._replace(
            survey=plain(self.survey), population=plain(self.population), areas=None
        )


def from_survey(
    variant: str,
    size: int | None,
    question: str,
    seed: int,
    *,
    dataset: str = "lax-phillips",
    **options: Any,
) -> Problem:
    data = mrp.load_dataset(dataset)
    survey = data.survey.dropna(subset=question)
    survey = survey.sample(size, random_state=seed) if size else survey
    # Every cell of the grid gets a count, so that none can be skipped as empty.
    grid = (data.population.groupby(GRID, observed=False)["n"].sum() + 0.5).reset_index()
    formula = variant_formula(variant, data, question)
    if "spatial(" in formula:
        options["neighbours"] = data.neighbours
    return Problem(formula, survey, grid, data.areas, ["state"], options)


def continuous(seed: int) -> Problem:
    """A thermometer from 0 to 100, heaped on the fives."""
    problem = from_survey("baseline+pres_vote", 1000, QUESTIONS[0], seed)
    feelings = np.random.default_rng(seed).normal(35 + 30 * problem.survey[QUESTIONS[0]], 22)
    survey = problem.survey.assign(**{QUESTIONS[0]: (5 * np.round(feelings / 5)).clip(0, 100)})
    return problem._replace(survey=survey, options={"family": "continuous"})


def over_time(periods: int, each: int, terms: str, seed: int) -> Problem:
    """Respondents are dealt into periods, and a tenth of them follow a slow national swing."""
    problem = from_survey("baseline+pres_vote", periods * each, QUESTIONS[0], seed)
    rng, period = np.random.default_rng(seed), np.arange(periods).repeat(each)
    swung = rng.random(len(period)) < expit(2 * np.sin(5 * period / periods))
    answers = np.where(rng.random(len(period)) < 0.1, swung, problem.survey[QUESTIONS[0]])
    survey = problem.survey.assign(**{QUESTIONS[0]: answers, "period": period})
    by = ["state", "period"]
    return problem._replace(formula=f"{problem.formula} + {terms}", survey=survey, by=by)


def in_counties(respondents: int, seed: int) -> Problem:
    codes = np.array(list(us_counties().areas))
    world = simulate(seed, respondents=respondents, areas=len(codes), group_sd=0.3)
    survey, cells, areas = (
        table.assign(area=codes[table.area])
        for table in (world.survey, world.population, world.areas)
    )
    options = {"neighbours": mrp.find_neighbours(pd.Series(codes, name="county"))}
    return Problem(f"{world.formula} + spatial(area)", survey, cells, areas, ["area"], options)


def _each_question(variant: str, **options: Any) -> list[Callable[[int], Problem]]:
    return [partial(from_survey, variant, 1000, question, **options) for question in QUESTIONS]


def _of_cces(question: str, family: str) -> list[Callable[[int], Problem]]:
    options: dict[str, Any] = {"dataset": "cces-2016", "family": family}
    return [partial(from_survey, "baseline+pres_vote", 1000, question, **options)]


CASES: dict[str, list[Callable[[int], Problem]]] = {
    "baseline": _each_question("baseline+pres_vote"),
    "whole survey": [partial(from_survey, "baseline+pres_vote", None, QUESTIONS[0])],
    "quad": _each_question("quad+state_race+pres_vote"),
    "state_all": _each_question("state_all+pres_vote"),
    "mean only": _each_question("baseline+pres_vote", mean_only=True),
    "rare": [partial(from_survey, "baseline+pres_vote", 1000, question) for question in RARE],
    "ordered": _of_cces("party_scale", "ordered"),
    "ordered probit": _of_cces("party_scale", "ordered_probit"),
    "unordered": _of_cces("religion_important_scale", "unordered"),
    "continuous": [continuous],
    "five years": [partial(over_time, 5, 1000, "walk(period) + walk(period, state)")],
    "52 weeks": [partial(over_time, 52, 200, "walk(period)")],
    "spatial states": [partial(from_survey, "baseline+spatial", 1000, QUESTIONS[0])],
    "spatial counties": [partial(in_counties, 10_000)],
}
