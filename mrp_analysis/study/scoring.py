"""Carry out runs, and turn each into a row of results."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import entr

from mrp_analysis.direct import mean_answers
from mrp_analysis.metrics import accuracy, interval_accuracy
from mrp_analysis.modelling.checks.loo import loo
from mrp_analysis.modelling.estimates import Estimates
from mrp_analysis.study.checkpoint import Row
from mrp_analysis.study.design import YARDSTICKS, Run, StudyOptions
from mrp_analysis.study.results import GROUP_ERROR
from mrp_analysis.target import Target, find_target
from mrp_analysis.trial import Trial, fit_sample
from mrp_core.errors import InputError
from mrp_core.estimates.population import By
from mrp_core.study.trust import assess
from mrp_data.dataset import Dataset

# A smaller group's mean answer is too noisy to serve as its truth.
SMALLEST_GROUP = 30


def score_runs(data: Dataset, runs: list[Run], options: StudyOptions) -> list[Row]:
    """A row for each of the runs, which share one sample. A run that fails still gets its row."""
    question, _, size, number = runs[0]
    target = find_target(data, question, is_fixed=True)
    try:
        sample = target.draw(None if size == len(data.survey) else size, number, options.seed)
    except InputError as error:
        return [run._asdict() | {"status": "unsupported", "problem": str(error)} for run in runs]
    scorer = _Scorer(target, sample, options)
    return [run._asdict() | scorer.outcome(run) for run in runs]


class _Scorer:
    """What the variants fitted to one sample have in common."""

    def __init__(self, target: Target, sample: pd.DataFrame, options: StudyOptions) -> None:
        self.target, self.sample, self.options = target, sample, options
        self.truth = target.truth.to_numpy(float)
        self.answers = sample[target.question.name]
        self.raw = mean_answers(target.scored, target.keys, sample, self.answers)

    def outcome(self, run: Run) -> Row:
        try:
            if run.variant not in YARDSTICKS:
                self.target.model(run.variant, self.target.keys)
        except InputError as error:
            return {"status": "unsupported", "problem": str(error)}
        try:
            scores = self._yardstick(run) if run.variant in YARDSTICKS else self._model(run)
        except Exception as error:  # one bad fit must not cost the others
            cause = " ".join(str(error).split())
            return {"status": "failed", "problem": f"{type(error).__name__}: {cause}"}
        return scores | {"status": "ok", "problem": "", "respondents": len(self.sample)}

    def _yardstick(self, run: Run) -> Row:
        is_raw = run.variant == "disaggregation"
        by = self.target.keys if is_raw else self.target.keys[:-1]
        means = (
            self.raw if is_raw else mean_answers(self.target.scored, by, self.sample, self.answers)
        )
        scores = self._accuracy(means)
        if groups := self.options.groups:
            by = [*by, groups]
            scores |= self._group_errors(mean_answers(self.cells, by, self.sample, self.answers))
        return scores

    def _model(self, run: Run) -> Row:
        options = self.options
        trial = fit_sample(
            self.target,
            self.sample,
            run.variant,
            seed=run.sample,
            engine=options.engine,
            mean_only=not options.intervals,
        )
        # The paper's estimate. Counting the sampled answers would flatter large samples.
        expected = self._expected(trial, self.target.keys)
        order = self.target.rows_in(expected)
        estimate = expected.means[order, 0].astype(float)
        if not np.isfinite(estimate).all():
            raise ArithmeticError("the estimates are not all numbers")
        scores = self._accuracy(estimate)
        if options.intervals:
            scores |= self._calibration(trial, order, estimate)
            scores |= self._fit_measures(trial, estimate)
        if options.groups and options.groups != self.target.question.same_as:
            trial = trial.including(by := [*self.target.keys, options.groups])
            table = self._expected(trial, by).table()
            scores |= self._group_errors(self.cells[by].merge(table, "left")["estimate"].to_numpy())
        return scores

    @staticmethod
    def _expected(trial: Trial, by: By) -> Estimates:
        """The sample is of this very population, so there is nothing to check."""
        return trial.fit.poststratify(trial.population, by=by, vouched=trial.fit.formula.columns)

    def _accuracy(self, estimate: np.ndarray) -> Row:
        return accuracy(estimate, self.truth) | {"truth_noise": self.target.truth_noise}

    def _calibration(self, trial: Trial, order: np.ndarray, estimate: np.ndarray) -> Row:
        """The whole survey has none: its truth is no longer unknown."""
        if not trial.options["finite"]:
            return {}
        lower, upper = trial.estimates.table()[["lower", "upper"]].to_numpy()[order].T
        trust = assess(trial.estimates, estimate[order.argsort()])
        return interval_accuracy(lower, upper, self.truth) | {
            "expected_error": trust.expected_error,
            "expected_congruence": float(trust.right_side.mean()),
        }

    def _fit_measures(self, trial: Trial, estimate: np.ndarray) -> Row:
        sampled = ~np.isnan(self.raw)
        against_raw = accuracy(estimate[sampled], self.raw[sampled])
        sds = trial.fit.group_sds()
        score = loo(trial.fit)
        per_respondent, national = score.elpd / len(self.sample), self.answers.mean()
        return {
            "state_sd": sds["estimate"].to_numpy()[sds["term"] == "state"].item(),
            "raw_distance": against_raw["mean_error"],
            "raw_correlation": against_raw["correlation"],
            "loo": per_respondent,
            "loo_gain": per_respondent + float(entr(national) + entr(1 - national)),
            "effective_parameters": score.effective_parameters,
        }

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The groups within states that are large enough to have a truth."""
        by, people = [*self.target.keys, str(self.options.groups)], self.target.respondents
        cells = self.target.population(by).query(f"n >= {SMALLEST_GROUP}")
        return cells.assign(truth=mean_answers(cells, by, people, people[self.answers.name]))

    def _group_errors(self, estimates: np.ndarray) -> Row:
        errors = (self.cells["truth"] - estimates).abs()
        by_group = errors.groupby(self.cells[self.options.groups], observed=True).mean()
        return {f"{GROUP_ERROR}{group}": float(error) for group, error in by_group.items()}
