"""All that is known of the population: its cells, its areas' margins and its areas' predictors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.files.table import Table
from mrp_data.matching.choices import Match
from mrp_data.matching.counts import is_constant_within
from mrp_data.matching.levels import Matching, match_levels, relabelled
from mrp_data.matching.margins import COUNT, Margin
from mrp_data.matching.names import find_column, same_labels
from mrp_data.matching.places import MOST_GROUPS, describes_people, qualified
from mrp_data.matching.subtotals import half_level
from mrp_data.matching.suggestions import holds_levels

# The ready population whose levels are known to be defined as in the US census.
_US_ADULTS = "acs-2018"


@dataclass(eq=False)
class Population:
    table: Table  # the cells; with margins alone, a row an area
    rows: np.ndarray  # the rows of `table` that are cells, and not totals
    counts: np.ndarray
    count: str
    area: str
    notes: list[str]
    within: Mapping[str, str]  # a kind of place whose names repeat -> the one that it lies in
    empty: Sequence[str] = ()  # areas with no people, which are left out
    has_sizes: bool = True  # False if the counts are only shares of each area
    measures: list[str] = field(default_factory=list)  # other columns that only count people
    margins: list[Margin] = field(default_factory=list)
    raked: dict[str, list[str]] = field(default_factory=dict)  # variable from margins -> levels
    # column of an area table -> that table, the variable it is keyed by, each level's row in it
    joined: dict[str, tuple[Table, str, np.ndarray]] = field(default_factory=dict)
    # column of an area table that changes over time -> that table, its periods, each row's area
    dated: dict[str, tuple[Table, str, pd.Categorical]] = field(default_factory=dict)
    meanings: dict[str, dict] = field(default_factory=dict)  # variable -> survey label -> level
    _labels: dict[str, pd.Categorical] = field(default_factory=dict)

    @property
    def variables(self) -> list[str]:
        own = [column for column in self.table.columns if column != self.count]
        return list(dict.fromkeys([*own, *self.raked, *self.joined]))

    def source(self, variable: str) -> tuple[Table, np.ndarray]:
        """The table that holds a variable, and each cell's row in it: -1 for none."""
        if variable not in self.joined:
            return self.table, self.rows
        table, key, rows = self.joined[variable]
        return table, np.append(rows, -1)[self.labels(key).codes]

    def labels(self, variable: str) -> pd.Categorical:
        if variable not in self._labels:
            table, rows = self.source(variable)
            labels = table.labels(variable).take(rows, allow_fill=True)
            if variable in self.within:
                labels = qualified(labels, self.labels(self.within[variable]))
            self._labels[variable] = labels.remove_unused_categories().as_unordered()
        return self._labels[variable]

    def numbers(self, variable: str) -> np.ndarray:
        table, rows = self.source(variable)
        return np.append(table.numbers(variable), np.nan)[rows]

    def values(self, variable: str, *, as_numbers: bool) -> Any:
        """A variable that is to be used, and so must have a value in every cell."""
        values = self.numbers(variable) if as_numbers else self.labels(variable)
        if (blank := pd.isna(values)).any():
            table, key = self.joined.get(variable, (self.table, self.area))[:2]
            areas = listed(self.labels(key)[blank].dropna().unique())
            where = f"for {areas}" if key != variable else f"in {blank.sum():,} of its rows"
            raise InputError(f"{table.name} has no value of {variable!r} {where}.")
        return values

    def levels(self, variable: str) -> list[str]:
        if variable in self.raked:
            return self.raked[variable]
        return list(self.labels(variable).categories)

    def is_numeric(self, variable: str) -> bool:
        is_label = variable in self.raked or variable in self.within
        return not is_label and self.source(variable)[0].is_numeric(variable)

    def follows(self, variable: str, key: str) -> bool:
        """Whether a variable has one value for each level of another, as region has for state."""
        if variable == key or variable in self.raked or key in self.raked:
            return False
        table, rows = self.source(variable)
        values = np.append(table.positions(variable), -1)[rows]
        if variable in self.within:
            values = self.labels(variable).codes
        return is_constant_within(values, self.labels(key).codes)

    def area_predictors(self) -> list[str]:
        """The variables that describe whole areas, and differ between them."""
        return [v for v in self._varying() if self.follows(v, self.area)]

    def cell_variables(self) -> list[str]:
        """The area, and the variables that split it into cells."""
        labelled = {*self.table.label_columns(), *self.raked}
        splitting = (v for v in self._varying() if v in labelled and not self.follows(v, self.area))
        return list(dict.fromkeys([self.area, *splitting]))

    def by_area(self, variable: str) -> pd.DataFrame:
        """The counts or shares of a variable's levels, with a row an area where that is small."""
        if variable in self.raked:
            counts = next(m.counts for m in self.margins if variable in m.variables)
        else:
            columns = {name: self.labels(name) for name in (self.area, variable)}
            counts = pd.DataFrame({**columns, COUNT: self.counts})
        if variable == self.area or len(self.levels(variable)) > MOST_GROUPS:
            return counts.groupby(variable, observed=True)[[COUNT]].sum().T
        sums = counts.groupby([self.area, variable], observed=True)[COUNT].sum()
        return sums.unstack(fill_value=0)

    def names_in(self, table: Table, column: str, variable: str) -> pd.Categorical:
        """Another table's column for a variable, with places named as they are here."""
        labels = table.labels(column)
        if outer := self.within.get(variable):
            if outer_column := find_column(table, outer):
                own = self.table.labels(variable).categories
                outers = self.names_in(table, outer_column, outer)
                return qualified(
                    _respelled(labels, list(own), variable),
                    _respelled(outers, self.levels(outer), outer),
                )
            return self._through(labels, variable, variable)
        if variable == self.area and not holds_levels(table, column, self.levels(variable)):
            for other in self.table.label_columns():  # a code beside a name, or the reverse
                is_alias = self.follows(other, variable) and self.follows(variable, other)
                if is_alias and holds_levels(table, column, self.levels(other)):
                    return self._through(labels, other, variable)
        return labels

    def match(self, survey: Table, column: str, variable: str, choice: Match) -> Matching:
        """Match a survey's column to a variable."""
        levels, rows = self.levels(variable), self.names_in(survey, column, variable)
        if variable in self.meanings:
            choice = choice.changed(levels=self.meanings[variable] | choice.levels)
        is_ready = self.table.name == _US_ADULTS and variable not in self.raked
        matching = match_levels(
            survey, column, variable, levels, choice, rows=rows, are_census_terms=is_ready
        )
        if variable == self.area and not choice.leave_unmatched:
            # Respondents in an area with no people suggest a wrong count, so the user must say.
            left_out = [label for label in matching.left_out if label not in choice.levels]
            for label in same_labels(left_out, self.empty, variable) if self.empty else ():
                del matching.left_out[label]
                matching.unmatched.append(label)
        unseen = set(matching.levels) - {*matching.targets.values(), *choice.estimate}
        is_area = variable == self.area and not describes_people(variable, levels)
        # Being the sum of the rest may be a coincidence, but not in a level that nobody is in.
        may_be_total = unseen and not (is_area or matching.unmatched)
        if may_be_total and (level := half_level(self.by_area(variable))) in unseen:
            matching.levels.remove(level)
            matching.notes.append(f"In {variable!r}, {level!r} is left out as a total.")
        return matching

    def _through(self, labels: pd.Categorical, column: str, variable: str) -> pd.Categorical:
        """Labels of one of the table's columns as the levels that they single out, if they do."""
        names = self.table.labels(column)[self.rows]
        own = pd.Series(self.labels(variable), names).drop_duplicates()
        own = own[~own.index.duplicated(keep=False) & own.index.notna()]
        same = same_labels(list(labels.categories), list(own.index), column)
        levels = own.to_dict()
        return _renamed(labels, {label: levels[name] for label, name in same.items()})

    def _varying(self) -> list[str]:
        others = (v for v in self.variables if v not in self.measures)
        return [v for v in others if v in self.raked or self.source(v)[0].level_count(v) > 1]


def _respelled(labels: pd.Categorical, levels: list[str], variable: str) -> pd.Categorical:
    return _renamed(labels, same_labels(list(labels.categories), levels, variable))


def _renamed(labels: pd.Categorical, names: Mapping[str, str]) -> pd.Categorical:
    new = {label: names.get(label, label) for label in labels.categories}
    return relabelled(labels, new.get, list(dict.fromkeys(new.values())))
