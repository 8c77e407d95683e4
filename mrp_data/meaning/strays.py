"""Numbers that lie so far from the rest as to be codes, or in other units."""

import numpy as np

from mrp_core.errors import InputError, listed
from mrp_core.model.labels import label_of
from mrp_data.meaning.missing_codes import MEASUREMENT_CODES, is_missing_code

# A gap is suspect if it is this many times the range of the values on its other side.
_WIDE_GAP = 5
# A number this many times the next is likelier to be in other units than to be a long tail.
_OTHER_UNITS = 50


def far_from_the_rest(values: np.ndarray) -> np.ndarray:
    """The distinct values that seem to be codes or in other units: -999, or 56 among shares."""
    distinct = np.unique(values)
    near = _within_wide_gaps(distinct) if len(distinct) > 2 else distinct
    if near[0] < 1:
        near = _without_few(near, (near <= -1) & (near % 1 == 0), 0, np.inf)
        near = _without_few(near, (near > 0) & (near < 1), 5, 100)
    return distinct[(distinct < near[0]) | (distinct > near[-1])]


def far_from_the_population(given: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A sample's distinct values that are far outside a population's; all, if in other units."""
    low, high = known.min(), known.max()
    if given.max() < low or given.min() > high or 0 < 10 * np.ptp(given) < high - low:
        return np.unique(given)
    far = np.unique(given[(given < 2 * low - high) | (given > 2 * high - low)])
    # A population of a few averages may be far narrower than the people whom it describes.
    if len(far) and given.min() <= low and given.max() >= high and len(np.unique(given)) > 2:
        return np.intersect1d(far, far_from_the_rest(given))
    return far


def _without_few(distinct: np.ndarray, odd: np.ndarray, least: float, most: float) -> np.ndarray:
    """Less a few `odd` values, if they lie well below a rest that is all within these limits."""
    rest = distinct[~odd]
    if 0 < odd.sum() <= len(rest) / 4 and least < rest[0] and rest[-1] <= most:
        return rest if rest[0] - distinct[odd][-1] > np.ptp(rest) / 4 else distinct
    return distinct


def _within_wide_gaps(distinct: np.ndarray) -> np.ndarray:
    """The values reached from the middle ones without crossing a suspect gap."""
    gaps, last = np.diff(distinct), len(distinct) - 1
    low, high = len(distinct) // 5, last - len(distinct) // 5
    if len(distinct) < 5:
        low = int(gaps.argmin())
        high = low + 1
    while low > 0 or high < last:
        # The range of a few values says little: this leaves about one chance in a thousand.
        widest = max(_WIDE_GAP, 1000 ** (1 / (high - low))) * (distinct[high] - distinct[low])
        if gaps.max() <= _WIDE_GAP * (distinct[high] - distinct[low]):
            return distinct
        if high < last and (gaps[high] <= widest or _is_tail(distinct[: high + 2])):
            high += 1
        elif low > 0 and gaps[low - 1] <= widest:
            low -= 1
        else:
            break
    return distinct[low : high + 1]


def _is_tail(distinct: np.ndarray) -> bool:
    """Whether the last value is ordinary on a log scale, as a capital's density is."""
    *_, before, last = distinct
    if distinct[0] < 0 or before <= 0 or is_missing_code(last):
        return False
    outgrows_shares = before <= 1 < last or before <= 100 < last
    return not outgrows_shares and last / before <= min(
        before / distinct[distinct > 0][0], _OTHER_UNITS
    )


def check_no_codes(values: np.ndarray, where: str) -> None:
    """Stop at a code such as -999 among numbers that describe areas, which are too few to heap."""
    if codes := np.intersect1d(
        far_from_the_rest(values[~np.isnan(values)]), MEASUREMENT_CODES
    ).tolist():
        raise InputError(
            f"{where} has {listed(map(label_of, codes))}, which seems to mean no answer. Give the "
            "value or take the row out; if it is real, divide the column by ten."
        )
