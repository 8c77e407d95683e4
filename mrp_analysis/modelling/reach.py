"""What a fit can speak for: a population with its labels, in groups that its model tells apart."""

from collections.abc import Collection, Iterable

import numpy as np

from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_core.errors import InputError, listed
from mrp_core.estimates.population import PopulationCells
from mrp_core.model.columns import Columns, Levels, determines, find_rows
from mrp_core.model.formula import quote
from mrp_core.model.predictors import MOST_TEXT_LEVELS
from mrp_core.model.priors import MANY_LEVELS
from mrp_data.files.labels import is_total
from mrp_data.matching.counts import is_whole
from mrp_data.matching.level_counts import DOZENS, count_levels
from mrp_data.meaning.misspellings import misspelling
from mrp_data.meaning.strays import far_from_the_population, far_from_the_rest
from mrp_data.meaning.words import is_place


def check_labels(fit: SurveyFit, columns: Columns) -> None:
    """Either table may have levels that the other lacks; both at once means a mismatch."""
    vouched = {*fit.areas.keys, *fit.areas.provided} if fit.areas and fit.areas.provided else set()
    vouched |= {b.groups[0] for b in fit.model.blocks if b.path and b.path.is_numeric}
    for name in fit.formula.groups:
        ours, theirs = fit.cells.columns[name].levels, columns[name].levels
        if name not in vouched and (extra := ours.besides(theirs)) and theirs.besides(ours):
            raise InputError(
                f"Column {name!r} of the survey has {listed(extra)}, which the population lacks, "
                f"and the population has {listed(theirs.besides(ours))}. Give both the same "
                "labels, or leave those respondents out."
            )


def check_neighbours(fit: SurveyFit, columns: Columns, vouched: Collection[str]) -> None:
    """An area that the table of neighbours misspells would pass for an island."""
    for block in fit.model.blocks:
        if (ties := block.prior.ties) and not block.path and block.groups[0] not in vouched:
            name, areas = block.groups[0], block.levels[block.groups[0]].levels
            tied = Levels(name, "", [areas.values[at] for at in np.unique(ties.pairs)])
            spare = Levels(name, "", tied.besides(columns[name].levels))
            unknown = spare.besides(fit.cells.columns[name].levels)
            if alike := unknown and misspelling(unknown, columns[name].levels.besides(tied)):
                raise InputError(
                    f"The table of neighbours has {alike[0]!r}, which the survey and population "
                    f"lack, and no neighbour for {alike[1]!r}. Give both the same label; if they "
                    f"are two areas, pass vouched=[{name!r}]."
                )


def check_breakdown(fit: SurveyFit, columns: Columns, by: Iterable[str]) -> None:
    """Groups that the model cannot tell apart would differ only by their mix of other things.

    Places are the exception. A model with no place in it is complete pooling, and a place that the
    survey does not record can be estimated in no other way.
    """
    has_place = any(_is_area(name, fit) for name in fit.cells.columns)
    for name in by:
        if _giving(name, fit, columns) or len(columns[name].levels.values) == 1:
            continue
        if not _is_area(name, fit) or (has_place and name in fit.survey_columns):
            raise InputError(
                f"The model knows nothing of {name!r}, so it would make its groups look alike. "
                f"Add (1|{quote(name)}) to the formula."
            )


def check_same_people(
    fit: SurveyFit, population: PopulationCells, vouched: Collection[str]
) -> None:
    """Stop at a number far from the rest, or at a level that the survey cannot have covered."""
    formula, columns = fit.formula, population.columns
    sizes = {n: len(columns[n].levels.values) for n in formula.groups if (n,) not in formula.walks}
    # The largest grouping is taken for the areas, whatever its name.
    areas = [n for n in sizes if _is_area(n, fit) or sizes[n] == max(*sizes.values(), MANY_LEVELS)]
    for name in (name for name in formula.columns if name not in (*vouched, *areas)):
        ours, theirs = fit.cells.columns[name], population.columns[name]
        is_number = name not in formula.groups or (name,) in formula.walks
        if name == fit.period:
            problem = _stray_periods(fit)
        elif is_number and np.isfinite(theirs.levels.numbers).all():
            problem = _stray_numbers(ours.levels.numbers, theirs.levels.numbers)
        elif name in population.groups or ours.levels.labels == theirs.levels.labels:
            continue  # a level that is reported by itself moves no other estimate
        else:
            problem = _empty_levels(
                fit, population, name, max(areas, key=sizes.__getitem__, default=None)
            )
        if problem:
            raise InputError(
                f"Column {name!r} {problem}. If that is right, pass vouched=[{name!r}]."
            )


def check_people(fit: SurveyFit, population: PopulationCells, vouched: Collection[str]) -> None:
    """Stop at rows of totals, and at shares of areas that are to be added up as if people."""
    are_added_up = not any(_is_area(name, fit) for name in population.groups)
    for name in (name for name in fit.formula.groups if name not in vouched):
        column, problem = population.columns[name], None
        sampled = fit.cells.columns[name].levels
        has_more = len(column.levels.values) > len(sampled.values)
        if has_more and (totals := list(filter(is_total, column.levels.besides(sampled)))):
            problem = f"has {listed(totals)}, which no respondent has. Leave out rows of totals"
        elif _is_area(name, fit) and are_added_up and population.counts.max() <= 100:
            sizes = np.bincount(column.codes, population.counts)
            if len(sizes) > 2 and is_whole(sizes) and (population.counts % 1).any():
                problem = "has the same size in every area, as shares do. Give numbers of people"
        if problem:
            raise InputError(
                f"Column {name!r} of the population {problem}. If it is right, pass "
                f"vouched=[{name!r}]."
            )


def _is_area(name: str, fit: SurveyFit) -> bool:
    return is_place(name) or (name in fit.area_columns and name != fit.period)


def _stray_numbers(given: np.ndarray, known: np.ndarray) -> str | None:
    for table, far in (
        ("population", far_from_the_rest(known)),
        ("survey", far_from_the_population(given, known)),
    ):
        if len(far):
            values = listed(f"{value:g}" for value in far)
            return f"of the {table} has {values}, far from the population's usual values"
    return None


def _stray_periods(fit: SurveyFit) -> str | None:
    """A placeholder such as 9999 or 1900-01-01 stretches a walk until the rest of it is flat."""
    for path in (b.path for b in fit.model.blocks if b.path and b.groups == (fit.period,)):
        places = path.places(path.levels)
        if (is_far := np.isin(places, far_from_the_rest(places))).any():
            labels = listed(np.array(path.levels.labels)[is_far])
            return f"of the survey has {labels}, far from its other periods"
    return None


def _empty_levels(
    fit: SurveyFit, population: PopulationCells, name: str, area: str | None
) -> str | None:
    if not (asked := fit.cells.with_totals({name, area or name})):
        return None
    missed = count_levels(name, area, (population.columns, population.counts), asked).missed()
    if not (empty := {level: count for level, count in missed.items() if count >= DOZENS}):
        return None
    return (
        f"of the population has {listed(empty)}, where chance would have put "
        f"{sum(empty.values()):,.0f} respondents, but the survey has none. Leave out a subtotal, "
        "or those whom it omits"
    )


def count_respondents(fit: SurveyFit, population: PopulationCells) -> np.ndarray:
    """How many respondents each group has; NaN if the model's cells do not say."""
    columns, groups, cells = population.columns, population.groups, fit.cells
    size = len(population.group_counts)
    if size == 1 and not groups.keys() & cells.columns.keys():
        return np.array([fit.respondents])
    keys = {_giving(name, fit, columns) or "" for name in groups}
    if "" in keys or not (margin := cells.margin(keys)):
        return np.full(size, np.nan)
    sampled, respondents = margin
    if keys == groups.keys():
        group = find_rows(sampled, len(respondents), groups)
    else:
        row = find_rows(sampled, len(respondents), {name: columns[name] for name in keys})
        group = np.where(row < 0, -1, population.group_of_cell[row])
    return np.bincount(group + 1, respondents, size + 1)[1:].astype(np.int64)


def _giving(name: str, fit: SurveyFit, columns: Columns) -> str | None:
    """The model's column whose level gives this one's, as state gives region."""
    if name in fit.cells.columns:
        return name
    for key in fit.cells.columns:
        # A number with a value for nearly every row would give any column at all.
        is_label = key in fit.formula.groups or (fit.areas is not None and key in fit.areas.keys)
        may_give = is_label or len(columns[key].levels.values) <= MOST_TEXT_LEVELS
        if may_give and determines(columns[key], columns[name]):
            return key
    return None
