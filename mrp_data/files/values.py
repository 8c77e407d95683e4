"""What a whole column of text holds: numbers in one style or the other, dates, or codes."""

from contextlib import suppress

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.files.labels import is_blank

_ISO_DATE = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?"


def choose_numbers(
    where: str,
    texts: pd.Index,
    readings: tuple[np.ndarray, np.ndarray],
    *,
    are_counts: bool,
    decimal_comma_is_likely: bool,
) -> np.ndarray:
    """Of the readings with a decimal point and a decimal comma, the one that fits every text."""
    point, comma = readings
    unread = []
    for numbers in (point, comma):
        others = (texts[place] for place in np.flatnonzero(np.isnan(numbers)))
        unread.append(next((text for text in others if not is_blank(text)), None))
    if None not in unread:
        neither = (t for t in texts[np.isnan(point) & np.isnan(comma)] if not is_blank(t))
        culprit = listed([next(neither, unread[0])])
        raise InputError(f"{where} holds {culprit}, which is not a number.")
    differ = np.abs(point - comma) > 0
    if unread != [None, None] or not differ.any():
        return point if unread[0] is None else comma
    # Every separator has three digits after it, so it may mark decimals or thousands.
    is_mixed = are_counts and (point[~differ] > 0).any()
    keeps_zeros = texts[differ].str.endswith("0").any()
    if are_counts and (keeps_zeros if is_mixed else decimal_comma_is_likely):
        return np.fmax(point, comma)
    if decimal_comma_is_likely or (is_mixed and (comma > point).any()):
        raise InputError(
            f"{where} holds {listed(texts[differ][:1])}, which could be a decimal or "
            "thousands. Save the file without thousands separators, or round the numbers."
        )
    return point


def are_codes(texts: pd.Index) -> bool:
    """Whether texts would lose something as numbers: 01001, a long id, or the ward 1.10."""
    return bool(texts.str.match(r"\s*(0\d|\d{16,}\s*$)").any()) or _are_dotted_codes(texts)


def _are_dotted_codes(texts: pd.Index) -> bool:
    """Whether texts count on as 1.9, 1.10, 1.11. Decimals keep every last zero, or none."""
    texts = texts.str.strip()
    if not texts.str.fullmatch(r"\d+\.[1-9]\d*0").any():
        return False
    texts = texts[texts.str.match(r"[-+\d]")]
    if not texts.str.fullmatch(r"\d+(\.(0|[1-9]\d*))?").all():
        return False
    dotted = texts[texts.str.contains(".", regex=False)].unique()
    lengths_differ = dotted.str.replace(r"\d+\.", "", regex=True).str.len().nunique() > 1
    return lengths_differ and (dotted.astype(float).has_duplicates or min(dotted) >= "1")


def as_dates(texts: pd.Index) -> pd.DatetimeIndex | None:
    """Texts such as 2024-03-01 as dates. 01/03/2024 has two meanings, so it stays text."""
    is_date = texts.str.fullmatch(_ISO_DATE)
    if is_date.any() and all(map(is_blank, texts[~is_date])):
        with suppress(ValueError):  # the 31st of February, or a mix of time zones
            return pd.to_datetime(texts.where(is_date), format="ISO8601")
    return None
