"""Which answers are yes or no, and which columns are named as places, times or codes are."""

import re
from collections.abc import Mapping, Sequence

from mrp_core.model.labels import level_key

_YES = {"1", "yes", "y", "true", "t", "ja", "oui", "si", "sí", "sì", "sim"}
_YES |= {"support", "favor", "favour", "in favor", "in favour", "approve", "agree", "for"}
_NO = {"0", "no", "n", "false", "f", "nein", "nee", "nej", "non", "não"}
_NO |= {"oppose", "opposed", "disapprove", "disagree", "against"}
_PLACE = re.compile(
    r"state|county|fips|area|district|region|province|constituency|municip|canton|ward|seat|city"
    r"|tract|precinct|country|borough|zip|postcode|^(st|cd|geo.*)$"
)
_CODE = re.compile(r"(?i)fips|(\b|_)(geo)?id$|code$|^(unnamed: \d+|\(column \d+\)|index)$")
_PERIOD = re.compile(
    r"((survey|poll|interview|field|start|end|time)[\W_]?)?"
    r"(year|quarter|month|week|day|date|time|period|wave|round)|t|jahr|année|año"
)
_DATE = re.compile(
    r"(?i)^(?!.*(birth|born|registration|join|sign.?up|candidate|mandate|validate))"
    r".*(dat(e|um)|fecha|timestamp|(start|end)_?time)"
)
_FILED = re.compile(r"(?i)update|modif|creat|publish|declar|retriev|download|nominat")
_ELECTION = re.compile(r"(?i)(election|result)s?[\W_]?(year|month|round)")


def is_place(name: str) -> bool:
    """Whether a column is named as places are."""
    return bool(_PLACE.search(name.lower().replace("ethnicity", "")))


def is_date(name: str) -> bool:
    return bool(_DATE.match(name))


def is_time(name: str) -> bool:
    return is_period(name) or is_date(name)


def is_dated(name: str) -> bool:
    """Whether a column says when a table's facts held, and not when they were filed."""
    return (is_time(name) or bool(_ELECTION.fullmatch(name))) and not _FILED.search(name)


def is_code(name: str) -> bool:
    """Whether a column of numbers is named as identifiers or row numbers are."""
    return bool(_CODE.search(name))


def is_period(name: str) -> bool:
    """Whether a column is named as the time of a survey is."""
    return bool(_PERIOD.fullmatch(name.lower().strip()))


def yes_answers(labels: Sequence[str], codes: Mapping[str, str] | None = None) -> list[str] | None:
    """Those of a question's answers that are yes, or None unless each is plainly yes or no.

    `codes` are what the labels stand for in a file. A label that is itself yes or no comes first.
    """
    for names in (labels, [(codes or {}).get(label, "") for label in labels]):
        keys = [re.sub(r"^\d[.):] ", "", level_key(name)).rstrip(".") for name in names]
        if set(keys) <= _YES | _NO:
            return [label for label, key in zip(labels, keys, strict=True) if key in _YES]
    return None
