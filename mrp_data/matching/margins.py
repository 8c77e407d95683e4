"""Margins: tables that count each area's people by variables that the cells lack."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import is_everyone, is_total, label_key
from mrp_data.files.table import Table
from mrp_data.matching.choices import Match
from mrp_data.matching.counts import (
    are_shares,
    choice_for,
    counted_rows,
    is_whole,
    variable_columns,
)
from mrp_data.matching.level_counts import DOZENS
from mrp_data.matching.subtotals import half_level

COUNT = "(people)"


@dataclass
class Margin:
    """One joint table: a categorical column for the area, one for each variable, then `COUNT`."""

    file: str
    counts: pd.DataFrame
    is_in_people: bool
    is_cut: bool  # the user dropped some of its levels
    # A variable that the cells have -> each of their levels -> this table's, which may be wider.
    shared: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def variables(self) -> list[str]:
        return list(self.counts.columns[1:-1])

    def sizes(self) -> pd.Series:
        return self.counts.groupby(self.counts.columns[0], observed=True)[COUNT].sum()


def read_margins(
    table: Table, count: str, area: str, areas: pd.Categorical, matches: Mapping[str, Match]
) -> tuple[list[Margin], list[str]]:
    """The joint tables in a file, the fullest first. Rows that fill the same columns are one."""
    counts = table.numbers(count, are_counts=True)
    columns = _variables(table, count, areas)
    filled = pd.DataFrame({name: labels.notna() for name, labels in columns.items()})
    margins, notes = [], list(table.notes)
    for rows in filled.groupby(list(filled)).indices.values():
        names = list(filled.columns[filled.iloc[rows[0]]])
        if not names:
            continue  # the areas' totals
        frame = pd.DataFrame({area: areas[rows]} | {name: columns[name][rows] for name in names})
        is_in_people = not are_shares(count, counts[rows], areas.codes[rows])
        is_cut = any(choice_for(name, matches).drop for name in names)
        kept, found = counted_rows(table.name, frame, counts[rows], matches)
        frame = frame.assign(**{COUNT: counts[rows]}).iloc[kept].reset_index(drop=True)
        if frame[area].isna().any():
            raise InputError(f"{table.name}: a row has no {area!r}.")
        if is_in_people:
            _check_not_shares_of_levels(frame, table.name)
        for name in (area, *names):
            frame[name] = frame[name].cat.remove_unused_categories().cat.as_unordered()
        margins.append(Margin(table.name, frame, is_in_people, is_cut))
        notes += found
    for margin in margins:
        notes += _drop_half(margin, margins)
    margins.sort(key=lambda margin: (-len(margin.variables), label_key(margin.variables[0])))
    return margins, list(dict.fromkeys(notes))


def area_sizes(margins: list[Margin]) -> pd.Series:
    """How many people each area has, where margins are all that is known."""
    people = [margin for margin in margins if margin.is_in_people]
    if not people and len(margins[0].sizes()) > 1:
        raise InputError(
            f"{margins[0].file} has only shares. Give one variable as numbers of people, so that "
            "the size of each area is known."
        )
    people = [margin for margin in people if margin.is_cut] or people or margins[:1]
    sizes = pd.DataFrame({" by ".join(m.variables): m.sizes().rename(str) for m in people})
    if (uneven := sizes.max(axis=1) > 1.1 * sizes.min(axis=1)).any():
        row = sizes[uneven].iloc[0]
        raise InputError(
            f"{people[0].file}: in {row.name!r}, {row.idxmax()!r} adds up to {row.max():,.0f} "
            f"people and {row.idxmin()!r} to {row.min():,.0f}. Margins must count the same people."
        )
    return sizes.mean(axis=1)


def check_rows(margin: Margin, wholes: pd.Series | None, matches: Mapping[str, Match]) -> None:
    """Stop at a missing row, unless its area adds up without it or it would be tiny anyway.

    `wholes` are the areas' sizes by some other table, if there is one.
    """
    if any(choice_for(name, matches).allow_gaps for name in margin.variables):
        return
    counts, area = margin.counts, margin.counts.columns[0]
    kinds = counts.groupby(margin.variables, observed=True).ngroup()
    rows = pd.DataFrame({"area": counts[area], "kind": kinds}).drop_duplicates()
    usual = counts[COUNT].groupby(kinds).sum() / counts[COUNT].sum()
    sizes = margin.sizes()
    absent = 1 - rows["kind"].map(usual).groupby(rows["area"], observed=True).sum()
    doubtful = absent > 0.005
    if margin.is_in_people:
        is_tiny = sizes * absent <= DOZENS * (1 - absent)
        doubtful &= ~is_tiny | ((absent > 0.1) & (wholes is not None))
    else:
        wholes = pd.Series(1, sizes.index)
    if wholes is not None:
        ratios = sizes / wholes.reindex(sizes.index)
        complete = ratios[absent <= 0.005]
        shortfall = 1 - ratios / (complete.quantile(0.9) if len(complete) else ratios.max())
        doubtful &= ~(shortfall < absent / 4)
    if doubtful.any():
        place = absent[doubtful].idxmax()
        kind = usual.drop(rows["kind"][rows["area"] == place]).idxmax()
        levels = counts.loc[kinds == kind, margin.variables].iloc[0]
        raise InputError(
            f"{margin.file} has no row for {listed([place, *levels])}, though that is "
            f"{usual[kind]:.0%} of people by {listed(margin.variables)}. Add the row, or say that "
            "a missing row means nobody.",
            Remedy("allow_gaps", margin.variables[-1]),
        )


def _check_not_shares_of_levels(counts: pd.DataFrame, where: str) -> None:
    """Percentages down each column, and not along each row, say nothing of an area's make-up."""
    area, *names, _ = counts.columns
    if (counts[COUNT] % 1).any() and counts[area].nunique() > 2:
        sums = counts.groupby(names, observed=True)[COUNT].sum()
        if is_whole(sums):
            raise InputError(
                f"{where}: each level of {listed(names)} adds up to {sums.mean():.0f} over the "
                "areas. Give numbers of people, or shares of each area."
            )


def _drop_half(margin: Margin, others: list[Margin]) -> list[str]:
    """Take out a level that adds up the rest, if another table shows that it doubles the people."""
    counts, people = margin.counts, margin.sizes().sum()
    if any(np.isclose(people, 2 * other.sizes().sum(), rtol=0.02) for other in others):
        for name in margin.variables:
            by_area = counts.pivot_table(COUNT, counts.columns[0], name, "sum", 0, observed=True)
            if level := half_level(by_area):
                counts[name] = counts[name].cat.remove_categories(level)
                margin.counts = counts.dropna()
                return [f"{margin.file}: rows of totals are left out, where {name!r} is {level!r}."]
    return []


def _variables(table: Table, count: str, areas: pd.Categorical) -> dict[str, pd.Categorical]:
    """Each variable's level in each row, or a blank where the row does not split by it."""
    if (variable := table.find("variable")) and (level := table.find("level")):
        names, levels = table.labels(variable), pd.Series(table.labels(level))
        if (levels.isna() != names.isna()).any():
            raise InputError(f"{table.name}: a row has no {variable!r} or no {level!r}.")
        columns = {name: levels.where(names == name).array for name in names.categories}
    else:
        columns = {name: table.labels(name) for name in variable_columns(table, count, areas)}
    columns = {
        name: labels.remove_categories(list(filter(is_everyone, labels.categories)))
        for name, labels in columns.items()
        if not is_total(name)
    }
    if not any(labels.notna().any() for labels in columns.values()):
        raise InputError(f"{table.name} needs the columns: area, variable, level and count.")
    return columns
