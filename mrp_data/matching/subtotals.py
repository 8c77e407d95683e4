"""Rows of a table of counts that only add up other rows, found by their labels and their sums."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import (
    Band,
    as_band,
    as_number,
    is_declined,
    is_everyone,
    is_total,
    label_key,
)
from mrp_data.matching.places import MOST_GROUPS, describes_people
from mrp_data.matching.wordings import kind_of

# Agencies round and perturb each count separately, so a total may miss its parts by this share.
ROUNDING = 0.002


def subtotal_rows(
    where: str, columns: pd.DataFrame, counts: np.ndarray, keep: Collection[str]
) -> tuple[np.ndarray, list[str]]:
    """Which rows are subtotals, and notes that name them. The first of `columns` is the area."""
    area, totals, notes = columns.columns[0], np.zeros(len(counts), dtype=bool), []
    others = [c for c in columns if c != area and len(columns[c].cat.categories) <= MOST_GROUPS]
    for _, labels in columns.items():  # first, so that they upset no other column's sums
        if labels.nunique() > 1:
            totals |= labels.isin(list(filter(_says_total, labels.cat.categories))).to_numpy()
    if totals.any():
        notes.append(f"{where}: rows of totals left out: {totals.sum():,}.")
    areas = columns[area].cat.codes.to_numpy(int) + 1
    for name in (*others, area):
        groups = _kinds(columns[others]) if name == area else areas
        labels = columns[name].array
        names = ["", *labels.categories]  # a blank is a label too
        codes = labels.codes.astype(int) + 1
        sums = _cross(codes, len(names), groups, np.where(totals, 0, np.nan_to_num(counts)))
        levels = {names[code]: sums[code] for code in pd.unique(codes[~totals])}
        is_area = name == area and not describes_people(area, names[1:])
        found = [] if is_area else _overlapping(where, name, levels)
        while more := _adding_up({x: levels[x] for x in levels if x not in found}, is_area):
            found += more
        if found := [level for level in found if level not in keep]:
            totals |= np.isin(codes, [names.index(level) for level in found])
            shown = listed(level or "(blank)" for level in found)
            notes.append(f"{where}: rows of totals are left out, where {name!r} is {shown}.")
    return totals, notes


def is_sum(whole: np.ndarray, parts: np.ndarray, tolerance: float = ROUNDING) -> bool:
    """Whether in every group the rows of `parts` add up to `whole`."""
    return bool(np.abs(whole - parts.sum(axis=0)).sum() <= tolerance * whole.sum() > 0)


def half_level(counts: pd.DataFrame) -> str | None:
    """The column, if any, that in every row is the sum of two or more others."""
    level = counts.sum().idxmax()
    others = counts.drop(columns=level).to_numpy().T
    return level if len(others) > 1 and is_sum(counts[level].to_numpy(), others) else None


def _says_total(label: str) -> bool:
    """As 'Total', or as a pivot table's 'Ohio Total'."""
    return is_total(label.rpartition(" ")[2]) or is_total(label)


def _kinds(columns: pd.DataFrame) -> np.ndarray:
    """Number the combinations of as many of the columns as make few enough groups."""
    kinds = np.zeros(len(columns), dtype=int)
    for _, labels in columns.items():
        finer, distinct = pd.factorize(kinds * (MOST_GROUPS + 1) + labels.cat.codes.to_numpy(int))
        if len(distinct) <= MOST_GROUPS:
            kinds = finer
    return kinds


def _cross(codes: np.ndarray, size: int, groups: np.ndarray, counts: np.ndarray) -> np.ndarray:
    width = groups.max(initial=0) + 1
    sums = np.bincount(codes * width + groups, counts, size * width).reshape(size, width)
    return sums[:, sums.any(axis=0)]


def _adding_up(levels: dict[str, np.ndarray], is_area: bool) -> list[str]:
    """The levels that are the sum of others, by more than coincidence could explain."""
    if len(levels) < 2:
        return []
    names, sums = list(levels), np.array(list(levels.values()))
    largest = sums.sum(axis=1).argmax()
    rest = np.delete(sums, largest, axis=0)
    if is_sum(sums[largest], rest):
        is_exact = len(rest) >= 5 and is_sum(sums[largest], rest, 1e-5)
        name = names[largest]
        is_named = label_key(name) in ("", "both", "sum") or is_everyone(name)
        if is_named or _mix_varies(rest) or (is_exact if is_area else _is_odd_one(name, names)):
            return [names[largest]]
    found = []
    for name in () if is_area else names:  # "White" above "White: Irish"
        parts = [label_key(other).startswith(f"{label_key(name)}: ") for other in names]
        if is_sum(levels[name], sums[parts]):
            found.append(name)
    return found or [names[place] for place in _layer(sums) or _heading_runs(sums)]


def _is_odd_one(name: str, names: list[str]) -> bool:
    """Whether all the other levels are bands, or sexes, and this one is not."""
    others = [other for other in names if other != name]
    if all(as_band(other) and as_number(other) is None for other in others):
        return len(others) > 1 and not as_band(name) and not is_declined(name)
    return len(others) > 1 and kind_of(others) == "sex" and not kind_of(names)


def _layer(sums: np.ndarray) -> list[int]:
    """The first, last or largest rows, if they count all the others over again, as regions do."""
    sizes, rows = sums.sum(axis=1), np.arange(len(sums))
    if sums.shape[1] < 2 or len(sums) < 6:
        return []
    for order in (rows, rows[::-1], np.argsort(-sizes, kind="stable")):
        few = order[: len(order) // 3]
        layers = sums[few].cumsum(axis=0)
        rests = sums.sum(axis=0) - layers
        times = np.round(layers.sum(axis=1) / rests.sum(axis=1).clip(1))  # two, with the nation
        misses = np.abs(layers - times[:, None] * rests).sum(axis=1)
        smallest = np.minimum.accumulate(sizes[few])
        for last in np.flatnonzero(
            (times > 0) & (smallest >= 1_000) & (misses < ROUNDING / 2 * smallest)
        ):
            if last and _mix_varies(sums[order[last + 1 :]]):
                return few[: last + 1].tolist()
    return []


def _heading_runs(sums: np.ndarray) -> list[int]:
    """The rows that are exactly the sum of a run of rows just after or before them."""
    if sums.shape[1] < 2:
        return []
    sizes = sums.sum(axis=1)
    ends, found = np.concatenate([[0], sizes.cumsum()]), []
    afters = np.searchsorted(ends, ends[1:] + sizes * (1 - 1e-9))
    befores = np.searchsorted(ends, ends[:-1] - sizes * (1 + 1e-9))
    for place in np.flatnonzero(sizes >= 1_000):  # small counts add up by chance
        for start, stop in ((place + 1, afters[place]), (befores[place], place)):
            if stop < len(ends) and abs(ends[stop] - ends[start] - sizes[place]) < 0.5:
                run = sums[start:stop]
                if is_sum(sums[place], run, 1e-9) and _mix_varies(run):
                    found.append(int(place))
    return found


def _mix_varies(parts: np.ndarray) -> bool:
    """Whether the parts' shares differ by group: if not, one coincidence explains every sum."""
    parts = parts[:, parts.any(axis=0)]
    return parts.size > 0 and bool(np.ptp(parts / parts.sum(axis=0), axis=1).max() > 5 * ROUNDING)


def _overlapping(where: str, name: str, levels: dict[str, np.ndarray]) -> list[str]:
    """The bands whose people the finest of the bands already count."""
    bands = {level: band for level in levels if (band := as_band(level))}
    finest: list[str] = []
    for level in sorted(bands, key=lambda level: (bands[level].high, bands[level].low)):
        if not finest or not _overlap(bands[finest[-1]], bands[level]):
            finest.append(level)
    found = []
    for level in (level for level in bands if level not in finest):
        band, own = bands[level], levels[level]
        met = [other for other in finest if _overlap(bands[other], band)]
        around = sum(levels[other] for other in met)
        if not (own * around).any():
            continue  # areas may differ in their bands
        inside = sum(levels[other] for other in met if _covers([band], bands[other]))
        slack = ROUNDING * own.sum()
        strays = np.maximum(inside - own, 0).sum() + np.maximum(own - around, 0).sum()
        if strays > slack or not _covers([bands[other] for other in met], band):
            raise InputError(
                f"{where}: in {name!r}, {level!r} overlaps {listed(met)} without being their "
                "total, so some people would count twice. Drop one of them.",
                Remedy("drop", name, level),
            )
        found.append(level)
    return found


def _overlap(one: Band, other: Band) -> bool:
    """10-20 and 20-30 only touch, but 20 is inside either."""
    low, high = max(one.low, other.low), min(one.high, other.high)
    return low < high or (low == high and (one.low == one.high) != (other.low == other.high))


def _covers(bands: Sequence[Band], inner: Band) -> bool:
    return bands[0].low <= inner.low and inner.high <= bands[-1].high
