"""Dates as people save them. An order of day and month that no date settles is never guessed."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import as_number, label_key

_MONTHS = (
    "jan|jän|ene", "feb|fév", "mar|mär", "apr|avr|abr", "may|mai", "jun|juin",
    "jul|juil", "aug|aoû|ago", "sep", "oct|okt", "nov", "dec|dez|déc|dic",
)  # fmt: skip
_ASIDES = re.compile(
    r"([ t,:]|\bat )+\d\d?:\d\d.*|\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\b"
    r"|(?<=\d)(st|nd|rd|th)\b|\b(of|de)\b"
)
_SPREADSHEET_DAYS, _SPREADSHEET_START = range(20_000, 70_000), date(1899, 12, 30)


def read_dates(where: str, texts: list[str], day_first: bool | None) -> list[date] | None:
    """Each text as a date, or as the first day of its week, month or quarter; None if few are."""
    if are_seasons(texts):
        return None
    both = {order: [_as_date(label_key(text), order) for text in texts] for order in (True, False)}
    if all(dates.count(None) >= len(texts) / 2 for dates in both.values()):
        return None
    readings = list(both.values()) if day_first is None else [both[day_first]]
    best = min(readings, key=lambda dates: dates.count(None))
    if None in best:
        wrong = [text for text, day in zip(texts, best, strict=True) if day is None]
        raise InputError(f"{where} has {listed(wrong)}, which is not a date as the others are.")
    if None not in readings[0] + readings[-1] and readings[0] != readings[-1]:
        text = next(text for text, *days in zip(texts, *readings, strict=True) if len({*days}) > 1)
        raise InputError(
            f"{where} has dates such as {text!r}, and none shows whether the day or the month "
            "comes first. Say which.",
            Remedy("day_first"),
            Remedy("month_first"),
        )
    return list(filter(None, best))


def are_seasons(texts: Sequence[str]) -> bool:
    """Whether they are fiscal or school years, as 2009-10 and 2010-11 are, and not months."""
    found = (re.fullmatch(r"\d\d(\d\d)[-–/](\d\d)", text) for text in texts)
    return len(texts) > 1 and all(x and (int(x[1]) + 1) % 100 == int(x[2]) for x in found)


@lru_cache(maxsize=2**14)
def _as_date(text: str, day_first: bool) -> date | None:
    text = _ASIDES.sub("", text).strip(" ,")
    try:
        if re.fullmatch(r"\d{4}-?w\d\d(-?\d)?|(19|20)\d{6}", text):
            return date.fromisoformat(text.upper())
        if re.fullmatch(r"\d{5}(\.\d+)?", text) and int(text[:5]) in _SPREADSHEET_DAYS:
            return _SPREADSHEET_START + timedelta(int(text[:5]))
        if found := re.fullmatch(r"(\d{4})\W?q([1-4])", re.sub(r"^(q\d)\W?(\d{4})", r"\2\1", text)):
            return date(int(found[1]), 3 * int(found[2]) - 2, 1)
        parts = re.findall(r"\d+|[^\W\d_]+", text) if as_number(text) is None else []
        return _from_parts(parts, day_first or "." in text)
    except ValueError:  # the 31st of February
        return None


def _from_parts(parts: list[str], day_first: bool) -> date | None:
    """From a year, a month and perhaps a day. Dates written with points have the day first."""
    numbers = [part for part in parts if part.isdecimal()]
    named = [n for part in parts for n, name in enumerate(_MONTHS, 1) if re.match(name, part)]
    if len(parts) not in (2, 3) or len(numbers) + len(named[:1]) < len(parts):
        return None
    is_year_first = len(numbers[0]) == 4
    year = numbers.pop(0 if is_year_first else -1)
    if len(year) != 4 and (len(year) != 2 or len(parts) == 2):  # Mar-24 may be the 24th
        return None
    order = -1 if day_first and not is_year_first else 1
    month, day = [*named, *map(int, numbers[::order]), 1][:2]
    return date(int(year) if len(year) == 4 else 1970 + (int(year) - 70) % 100, month, day)
