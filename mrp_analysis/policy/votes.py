"""A table of votes or policies, checked and matched to the areas of some estimates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mrp_analysis.modelling.estimates import Estimates
from mrp_core.errors import InputError, listed
from mrp_core.model.labels import label_of
from mrp_data.files.labels import label_key
from mrp_data.files.table import Table
from mrp_data.matching.names import find_column, same_labels
from mrp_data.meaning.missing_codes import missing_codes
from mrp_data.meaning.strays import check_no_codes
from mrp_data.meaning.words import yes_answers

LEAST_AREAS, MOST_ROWS, MOST_CONTROLS, MOST_TRIALS = 8, 5000, 10, 1e9
_ROLL_CALL = {"yea": "yes", "aye": "yes", "nay": "no", "passed": "yes", "failed": "no"}
_MOST_STEPS = 12  # an outcome with more values than this is no scale with codes for "missing"


@dataclass(frozen=True, eq=False)
class Votes:
    """The rows that can be used, in an order that does not depend on the table's."""

    groups: np.ndarray
    """The groups of the estimates that have any rows."""
    area: np.ndarray
    """Each row's place among those."""
    outcomes: np.ndarray
    trials: np.ndarray
    is_continuous: bool
    controls: pd.DataFrame
    notes: list[str]

    def by_area(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.area, values)

    @cached_property
    def design(self) -> np.ndarray:
        """An intercept, and the controls centred and divided by two SDs."""
        scaled = (self.controls - self.controls.mean()) / (2 * self.controls.std())
        return np.ascontiguousarray(np.c_[np.ones(len(scaled)), scaled])

    @property
    def outcome_scale(self) -> tuple[float, float]:
        """The centre and spread that put a continuous outcome on the scale of the design."""
        return (self.outcomes.mean(), 2 * self.outcomes.std()) if self.is_continuous else (0, 1)

    @property
    def scaled_outcomes(self) -> np.ndarray:
        centre, spread = self.outcome_scale
        return (self.outcomes - centre) / spread

    def congruent(self, opinions: np.ndarray) -> np.ndarray:
        """Votes on the majority's side, given `opinions[area, draw]`. A tie counts half."""
        yeses, trials = self.by_area(self.outcomes)[:, None], self.by_area(self.trials)[:, None]
        return trials / 2 + np.sign(opinions - 0.5) * (yeses - trials / 2)


def read_votes(
    table: Table, estimates: Estimates, outcome: str, trials: str | None, controls: Sequence[str]
) -> Votes:
    if table.rows > MOST_ROWS:
        raise InputError(f"{table.name} has {table.rows:,} rows, and the limit is {MOST_ROWS:,}.")
    outcome, controls = table.column(outcome), list(dict.fromkeys(map(table.column, controls)))
    if outcome in controls:
        raise InputError(f"{outcome!r} cannot be both the outcome and a control.")
    outcomes, totals, is_continuous = _read_outcome(table, outcome, trials and table.column(trials))
    is_used = ~np.isnan(outcomes) & (totals > 0)
    notes = [*table.notes]
    if is_continuous and not (outcomes[is_used] % 1).any():
        notes.append(
            f"{table.name}: {outcome!r} is taken as an amount. If it counts yeses, say out of what."
        )
    if not is_used.all():
        notes.append(f"{table.name}: rows with no {outcome!r} left out: {(~is_used).sum():,}.")
    groups, area = np.unique(_find_groups(table, estimates, is_used), return_inverse=True)
    if lacking := len(estimates.values) - len(groups):
        notes.append(f"{table.name}: areas that have an estimate and no {outcome!r}: {lacking:,}.")
    if len(groups) < LEAST_AREAS:
        raise InputError(
            f"{table.name} has {outcome!r} for {len(groups)} areas; a slope needs {LEAST_AREAS}."
        )
    outcomes, totals = outcomes[is_used], totals[is_used]
    if np.ptp(outcomes / totals) == 0 and (is_continuous or outcomes[0] in (0, totals[0])):
        raise InputError(f"{table.name}: {outcome!r} is the same in every row, so it has no slope.")
    design = _read_controls(table, controls, is_used)

    # Counts that share an area and controls are one row, so tallies and single votes agree.
    keys = np.column_stack([area, design, np.argsort(outcomes).argsort() * is_continuous])
    keys, merged = np.unique(keys, axis=0, return_inverse=True)
    outcomes, totals = np.bincount(merged, outcomes), np.bincount(merged, totals)
    design = pd.DataFrame(keys[:, 1:-1], columns=design.columns)
    return Votes(groups, keys[:, 0].astype(int), outcomes, totals, is_continuous, design, notes)


def _read_outcome(
    table: Table, outcome: str, trials: str | None
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The outcomes with NaN for a blank, their trials, and whether they are continuous."""
    if trials:
        yeses, totals = table.numbers(outcome), table.numbers(trials)
        is_right = (yeses >= 0) & (yeses <= totals) & (totals <= MOST_TRIALS)
        is_right &= (yeses % 1 == 0) & (totals % 1 == 0)
        if (is_wrong := ~is_right & ~np.isnan(yeses)).any():
            row = is_wrong.argmax()
            raise InputError(
                f"{table.name}: row {row + 1} has {yeses[row]:g} in {outcome!r} out of "
                f"{totals[row]:g} in {trials!r}; these must be whole counts, the first no larger."
            )
        return yeses, totals, False
    if (said := _yes_or_no(table, outcome)) is not None:
        return said, np.ones(table.rows), False
    numbers = table.numbers(outcome) if table.is_numeric(outcome) else np.zeros(0)
    steps = np.unique(numbers[~np.isnan(numbers)])
    if len(steps) <= 2:
        raise InputError(
            f"{table.name}: {outcome!r} has {listed(table.labels(outcome).categories)}, so it is "
            "unclear which is yes. Code them 1 and 0, and leave a blank where there is neither."
        )
    if len(steps) <= _MOST_STEPS and (codes := missing_codes(steps.tolist())):
        raise InputError(
            f"{table.name}: {outcome!r} has {listed(map(label_of, codes))}, which seems to mean "
            "no answer. Leave those cells blank, or divide real values by ten."
        )
    check_no_codes(numbers, f"{table.name}: {outcome!r}")
    return numbers, np.ones(table.rows), True


def _yes_or_no(table: Table, column: str) -> np.ndarray | None:
    labels = table.labels(column)
    words = [_ROLL_CALL.get(label_key(label), label) for label in labels.categories]
    if (yes := yes_answers(words, table.codes(column))) is None:
        return None
    return np.array([*(word in yes for word in words), np.nan])[labels.codes]


def _find_groups(table: Table, estimates: Estimates, is_used: np.ndarray) -> np.ndarray:
    """The group of the estimates that each row in use belongs to."""
    theirs = {name: list(map(label_of, values)) for name, values in estimates.groups.items()}
    ours = []
    for name, levels in theirs.items():
        column = find_column(table, name) or table.column(name)
        labels = pd.Series(table.labels(column))[is_used].astype(str).fillna("(blank)")
        same = same_labels(list(labels.unique()), list(dict.fromkeys(levels)), name)
        if len(unknown := labels[~labels.isin(same)].unique()):
            raise InputError(
                f"{table.name}: {column!r} has {listed(unknown)}, for which there is no estimate. "
                f"Correct those rows or take them out; the estimates are for {listed(levels, 3)}."
            )
        ours.append(labels.map(same))
    rows = pd.MultiIndex.from_arrays(ours)
    groups = pd.MultiIndex.from_arrays(list(theirs.values())).get_indexer(rows)
    if len(unknown := rows[groups < 0]):
        raise InputError(
            f"{table.name}: there is no estimate for {listed(map(', '.join, unknown))}."
        )
    return groups


def _read_controls(table: Table, controls: list[str], is_used: np.ndarray) -> pd.DataFrame:
    """A column for each number or yes/no, and for each label but the first in the alphabet."""
    columns: dict[str, pd.Series] = {}
    for name in controls:
        values = table.numbers(name) if table.is_numeric(name) else _yes_or_no(table, name)
        read = pd.Series(table.labels(name) if values is None else values)[is_used]
        if read.isna().any():
            raise InputError(
                f"{table.name}: the control {name!r} is blank in row {read.isna().idxmax() + 1}. "
                "Fill it in, or take the row out."
            )
        if read.nunique() < 2:
            raise InputError(f"{table.name}: the control {name!r} is the same in every row.")
        if values is None:
            columns |= {f"{name}[{label}]": read == label for label in sorted(set(read))[1:]}
        else:
            check_no_codes(read.to_numpy(float), f"{table.name}: the control {name!r}")
            columns[name] = read
    if len(columns) > MOST_CONTROLS:
        raise InputError(
            f"The controls {listed(controls)} make {len(columns):,} terms, and the limit is "
            f"{MOST_CONTROLS}."
        )
    if taken := {"opinion", "intercept", "congruence"} & set(columns):
        raise InputError(f"The results have their own term {listed(taken)}; rename that control.")
    design = pd.DataFrame(columns, np.flatnonzero(is_used), dtype=float)
    if columns and np.linalg.matrix_rank(design.corr(), 1e-10) < len(columns):
        raise InputError(f"Of the controls {listed(controls)}, one repeats what the others say.")
    return design
