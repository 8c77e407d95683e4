"""Numbers that do not belong with the rest of their column: -999, or 56 among shares."""

import numpy as np

# A gap is suspect if it is this many times the range of the values on its other side.
_WIDE_GAP = 5


def far_from_the_rest(values: np.ndarray) -> np.ndarray:
    """The distinct values beyond a suspect gap, working outwards from the middle ones."""
    distinct = np.unique(values)
    if len(distinct) < 3:
        return distinct[:0]
    low, high = len(distinct) // 5, len(distinct) - 1 - len(distinct) // 5
    if len(distinct) < 5:
        low = int(np.diff(distinct).argmin())
        high = low + 1
    while True:
        rest = distinct[low : high + 1]
        if high + 1 < len(distinct) and _belongs(distinct[high + 1], rest):
            high += 1
        elif low and _belongs(distinct[low - 1], rest):
            low -= 1
        else:
            return np.concatenate([distinct[:low], distinct[high + 1 :]])


def _belongs(value: float, rest: np.ndarray) -> bool:
    gap = max(rest[0] - value, value - rest[-1]) / (rest[-1] - rest[0])
    # The range of a few values says little: this leaves about one chance in a thousand.
    if gap > max(_WIDE_GAP, 1000 ** (1 / (len(rest) - 1))):
        return False
    is_share_among_percentages = (
        value < 1 and rest[0] > 10 * value and 100 * value <= 2 * rest[-1] <= 200
    )
    is_code_among_positives = value % 1 == 0 and value <= -1 and rest[0] > 0
    is_odd = (value > 0 and is_share_among_percentages and rest[0] > 5) or is_code_among_positives
    return not (is_odd and gap > 0.25 and len(rest) >= 4)
