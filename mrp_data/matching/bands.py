"""Numbers and ranges: which band holds which, and ages from years of birth."""

import datetime
import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, Remedy
from mrp_data.files.labels import Band, as_band, as_number
from mrp_data.files.table import Table
from mrp_data.matching.names import is_name_for, same_labels

OLDEST = 120
SEVERAL = "|"  # between levels that are named together
_ADULT = 18
_YEARS = range(1850, datetime.datetime.now(datetime.UTC).year + 1)


def _sorted_bands(labels: Sequence[str]) -> list[tuple[Band, str]]:
    bands = sorted((band, label) for label in labels if (band := as_band(label)))
    # After "50-64", "over 65" can only mean 65 and over.
    if len(bands) > 1 and bands[-1][0].high == math.inf:
        start = bands[-1][0].low // 1
        if bands[-2][0].high == start - 1:
            bands[-1] = Band(start, math.inf), bands[-1][1]
    return bands


def _holder(band: Band, bands: Sequence[tuple[Band, str]]) -> str | None:
    """The band that holds another. 29.5 is in 18-29, and 20 is in 20-30 rather than 10-20."""
    for outer, label in reversed(bands):
        if outer.low <= band.low:
            in_last_year = outer.high % 1 == 0 and math.floor(min(band.high, 1e300)) == outer.high
            return label if band.high <= outer.high or in_last_year else None
    return None


def into_bands(
    labels: Sequence[str], levels: Sequence[str], variable: str
) -> dict[str, str | None]:
    """The population's band for each number or finer band; None for one beyond either end."""
    bands = _sorted_bands(levels)
    if all(band.low == band.high for band, _ in bands):
        return {}
    highest = bands[-1][0].high
    if is_name_for(variable, "age"):
        highest = min(highest, OLDEST)  # 999 is a code for no answer, not a member of 65+
    found: dict[str, str | None] = {}
    for band, label in _sorted_bands(labels):
        if band.high < bands[0][0].low or band.low >= highest + 1:
            found[label] = None
        elif holder := _holder(band, bands):
            found[label] = holder
    # 1, 2 and 3 against "Under 30", "30-59" and "60+" are codes for the bands, and not years.
    numbers = set(map(as_number, labels))
    are_codes = {1, 2} <= numbers and not {len(bands) + 1, len(bands) + 2} <= numbers
    second, _ = bands[1] if len(bands) > 1 else bands[0]
    are_codes = are_codes and len(bands) < second.low
    return {} if are_codes or not any(found.values()) else found


def finer_bands(levels: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """The population's bands that together make up one of the survey's wider bands."""
    merge, bands = {}, _sorted_bands(levels)
    for wide, label in _sorted_bands(labels):
        if wide.low == wide.high:
            continue
        parts = [(band, level) for band, level in bands if _holder(band, [(wide, label)])]
        others = {band for band, _ in bands} - {band for band, _ in parts}
        if len(parts) > 1 and not any(b.low < wide.high and b.high > wide.low for b in others):
            merge.update({level: label for _, level in parts})
    return merge


def named_levels(names: Sequence[str], levels: Sequence[str], variable: str) -> list[str]:
    """The levels that a user names, one by one or by a range such as 0-17."""
    names = [part for name in names for part in ([name] if name in levels else name.split(SEVERAL))]
    same = same_labels(names, levels, variable)
    ranges = _sorted_bands([name for name in names if name not in same])
    within = {level for band, level in _sorted_bands(levels) if ranges and _holder(band, ranges)}
    return [level for level in levels if level in within or level in same.values()]


def span_of(levels: Sequence[str]) -> str:
    """The range that several bands make up, as `named_levels` reads it."""
    bands = _sorted_bands(levels)
    low, high = bands[0][0].low, bands[-1][0].high
    return f"{low:.12g}+" if high == math.inf else f"{low:.12g}-{high:.12g}"


def ages_from_births(
    survey: Table, column: str, variable: str, levels: Sequence[str], year: int | None
) -> tuple[pd.Categorical, str] | None:
    """A column of years of birth as ages, with a note on how. None for any other column."""
    labels, bands = survey.labels(column), _sorted_bands(levels)
    years = [_as_year(label) or np.nan for label in labels.categories]
    births = np.append(years, np.nan)[labels.codes]
    is_age = is_name_for(variable, "age") and bands and bands[-1][0].low <= OLDEST
    if not is_age or np.isfinite(births).sum() <= labels.notna().sum() / 2:
        return None
    latest, dated = int(np.nanmax(births)), survey.find("year")
    # A survey of adults ends sharply at those who have just come of age.
    ends_sharply = latest + _ADULT in _YEARS and {latest - 1, latest - 2} <= set(years)
    asked: float | np.ndarray
    if year:
        asked, source = year, f"in {year}"
    elif dated and dated != column and all(map(_as_year, survey.labels(dated).categories)):
        asked, source = survey.numbers(dated), f"in each row's {dated!r}"
    elif bands[0][0].low == _ADULT and ends_sharply:
        asked, source = latest + _ADULT, f"in {latest + _ADULT}, when the youngest were {_ADULT}"
    else:
        raise InputError(
            f"{survey.name}: {column!r} holds years of birth, and the population's {variable!r} "
            "holds ages. Say in which year the survey was taken.",
            Remedy("year", variable),
        )
    # A code such as 99 must not pass for an age.
    others = [f"{x} (not a year)" if as_band(x) else x for x in labels.categories]
    ages = pd.Series(asked - births).astype("Int64").astype(str)
    ages = ages.where(np.isfinite(births), np.array([*others, None], object)[labels.codes])
    return pd.Categorical(ages), f"{column!r} holds years of birth, read as ages {source}."


def _as_year(label: str) -> float | None:
    return number if (number := as_number(label)) in _YEARS else None
