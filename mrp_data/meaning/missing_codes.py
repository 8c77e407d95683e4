"""Numbers, such as 99 or -8, that stand for no answer."""

import re
from collections.abc import Sequence

import numpy as np

from mrp_core.errors import InputError
from mrp_core.model.labels import label_of

# Codes that survey firms put beyond the end of a scale for those who gave no answer.
_MISSING_CODE = re.compile(r"-\d+|9*[789]|9+6|7{2,}|8{2,}")
_CODES = [
    *(10**digits - less for digits in range(2, 10) for less in range(1, 10 if digits > 2 else 5)),
    *(10**digits // 9 * digit for digits in range(2, 10) for digit in (6, 7, 8)),
    *(99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99),
]
MEASUREMENT_CODES = np.array([*_CODES, *(-code for code in _CODES), *range(-9, 0)])
_LONGEST_SCALE = 13  # steps of a rating, with its codes
_FAR_ABOVE = 10  # times the next largest weight
_HEAP = 3  # times the rows of any nearby value


def is_missing_code(number: float) -> bool:
    return bool(_MISSING_CODE.fullmatch(label_of(float(number))))


def missing_codes(numbers: Sequence[float]) -> list[float]:
    """Those of a scale's codes, such as 99 or -8, that lie apart from it and mean no answer."""
    ordered = sorted(numbers)
    usual = [x for x in ordered if not is_missing_code(x)]
    if not usual:
        return []
    # Whatever continues the steps of the scale belongs to it: 7 after 6, and -1 before 0.
    low, high = usual[0], usual[-1]
    while high + 1 in ordered:
        high += 1
    while low - 1 in ordered:
        low -= 1
    if all(-x in ordered for x in ordered if 0 < x <= high):
        low = min(low, -high)  # a scale that is mirrored, as -2, -1, 1, 2 is
    return [x for x in ordered if x > high or x < min(low, 0)]


def stray_codes(values: np.ndarray, counts: np.ndarray | None = None) -> list[float]:
    """Those of a measurement's values, such as 999 or -9, that seem to mean no answer.

    They are spelled as codes are, and lie apart, in a heap, or below a floor of zero. With
    `counts`, each value stands for that many rows.
    """
    distinct, places = np.unique(values, return_inverse=True)
    rows = np.bincount(places, counts)
    if len(distinct) <= _LONGEST_SCALE and (codes := missing_codes(distinct.tolist())):
        return codes
    is_spelled = np.isin(distinct, MEASUREMENT_CODES)
    usual, usual_rows = distinct[~is_spelled], rows[~is_spelled]
    if len(usual) < 4:
        return []
    low, high, step = usual[0], usual[-1], np.median(np.diff(usual))
    # The tail of a scale continues its steps, or at least its own gaps.
    for code in distinct[is_spelled]:
        high = code if 0 < code - high <= max(step, np.diff(usual[-4:]).max()) else high
    for code in distinct[is_spelled][::-1]:
        low = code if 0 < low - code <= 3 * step else low
    # Zero is a floor if answers pile up on it, or if nothing but codes lies below a long scale.
    is_long = high > 20 * step
    has_floor = usual[0] == 0 and (is_long or usual_rows[0] > _HEAP * usual_rows[1:4].mean())

    def is_stray(code: float, count: int) -> bool:
        place = usual.searchsorted(code)
        is_heap = count > _HEAP * (usual_rows[max(place - 3, 0) : place + 3].max() + 1)
        is_beyond = not low <= code <= high and (code > 0 or usual[0] >= 0 or code <= -77)
        return bool(is_heap or is_beyond or (has_floor and code < 0))

    spelled = zip(distinct[is_spelled].tolist(), rows[is_spelled], strict=True)
    return [code for code, count in spelled if is_stray(code, count)]


def check_weights(weights: np.ndarray, where: str) -> None:
    """A few weights of 9999 would outweigh everyone else."""
    most = weights.max(initial=0)
    second = weights[weights < most].max(initial=0)
    if 0 < _FAR_ABOVE * second < most and most in MEASUREMENT_CODES:
        raise InputError(
            f"{where} is {most:g} in {(weights == most).sum():,} of its rows, and otherwise at "
            f"most {second:.3g}. If that is a code for no weight, make it "
            "blank; if it is real, rescale the weights."
        )
