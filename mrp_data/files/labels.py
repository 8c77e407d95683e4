"""What a label means: which spellings are the same, and which are numbers, bands or blanks."""

import math
import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from mrp_core.model.labels import level_key

_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?"
_IS_NUMBER = re.compile(_NUMBER, re.ASCII).fullmatch
_IS_SHORT_DECIMAL_COMMA = re.compile(r"-?\d+,\d{1,2}").fullmatch
_GROUPED_BY_COMMAS = r"[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?"
_GROUPED_BY_POINTS = r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"
# Speed only: a text with a letter other than e, a band such as 18-29 or 65+, or one with no digit.
_NEVER_A_NUMBER = r"[a-df-zA-DF-Z]|[0-9] ?[-+]|^[ -/:-~]*$"
# Speed only: a number whose point, if it has one, cannot mark thousands.
_NEVER_GROUPED = r"-?([0-9]+(\.([1-9]|[0-9]{2}|[0-9]{4,}))?|0\.[0-9]{3})"
_THOUSANDS = re.compile(r"\b[1-9]\d{0,2}(?:[,. ']\d{3})+\b")
_CURRENCY = re.compile("[$£€¥]")
_PUNCTUATION = str.maketrans("–—−’", "---'")

# These are levels where the population has them (NA is Namibia), and blanks everywhere else.
_BLANK_WORDS = {
    *("", "-", "na", "n/a", "nan", "<na>", "null"),
    *("#n/a", "#null!", "#div/0!", "#value!", "#ref!"),  # spreadsheets' errors
    *(":", "(x)", "*****"),  # statistical agencies' marks
}
_DECLINED = re.compile(
    r"(i )?(don'?t|do not) (know.*|recall|remember)|dk([/ ]\w+)?|(i'm |i am )?not sure|unsure"
    r"|unknown|refus(ed|al).*|no (answer|response)( given)?|missing|skipped|declined.*"
    r"|not (asked|answered|stated)|(i )?(prefer not to|(would )?rather not) \w+|can'?t (say|choose)"
    r"|wei(ss|ß) nicht|keine (angabe|antwort)|verweigert|(je )?ne sai[st] pas|ne se prononce pas"
    r"|nsp|refus|no sabe.*|no contesta|ns/nc|weet (ik )?niet|não (sabe.*|sei|respondeu)|non s[ao]"
    r"|non risponde|vet (ej|inte|ikke)|ved ikke|en osaa sanoa|nie wiem|nevím"
)
# What codebooks put round an answer: "8. Don't know", "(VOL) Refused", "[Do not read] Refused".
_ASIDES = re.compile(r"^-?\d+[.):] |\([^)]*\)|\[[^\]]*\]")


def tidy(value: object) -> str:
    """A value as a label: single spaces, composed accents, and 12 for 12.0."""
    text = " ".join(unicodedata.normalize("NFC", str(value)).replace("\0", "").split())
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdigit() else text


@lru_cache(maxsize=2**16)
def label_key(label: str) -> str:
    """The same for all spellings of one label: any case or spacing, 01001 as 1001, True as 1."""
    text = unicodedata.normalize("NFKC", tidy(label)).casefold().translate(_PUNCTUATION)
    text = text.rstrip(". ")
    text = {"true": "1", "false": "0"}.get(text, text)
    if _IS_SHORT_DECIMAL_COMMA(text):
        text = text.replace(",", ".")
    if not _IS_NUMBER(text):
        return text
    number = Decimal(text)  # a fraction keeps its zeros, since 1.1 and 1.10 may be two wards
    return format(number.normalize() + 0 if number == int(number) else number, "f")


def as_number(label: str) -> float | None:
    key = label_key(label)
    return float(key) if _IS_NUMBER(key) and len(key) < 300 else None


def is_blank(label: str) -> bool:
    return label_key(label) in _BLANK_WORDS


@lru_cache(maxsize=2**12)
def is_declined(label: str) -> bool:
    """Whether a label says that the respondent did not know, or would not say."""
    text = _ASIDES.sub("", key := level_key(label)).strip(". ") or key.strip("()[]")
    parts = [part for part in re.split(r" ?/ ?| or ", text) if part != "never heard"]
    return bool(_DECLINED.fullmatch(text) or (parts and all(map(_DECLINED.fullmatch, parts))))


def is_no_answer(label: str, missing: Collection[str] = ()) -> bool:
    """Whether a label is a blank, a refusal, or among a file's own `missing_labels`."""
    return label_key(label) in missing or is_blank(label) or is_declined(label)


def is_total(label: str) -> bool:
    return bool(re.fullmatch(r"(grand |sub-? ?)?totals?:?|totaal|(ins)?gesamt", label_key(label)))


def is_everyone(label: str) -> bool:
    """Whether a level, such as 'All ages' or 'Total: all residents', leaves nobody out."""
    return is_total(label) or bool(
        re.match(r"(all(?! (the )?other)|both sexes|total)\b", label_key(label))
    )


def natural_order(label: str) -> tuple[float, str]:
    """Sort numbers and bands by size, then everything else by the alphabet."""
    band = as_band(label)
    return (band.low if band else math.inf, label_key(label))


def parse_numbers(texts: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """Read texts as 1,234.5 and again as 1.234,5, with NaN where a style does not fit."""
    is_plain = texts.str.fullmatch(_NEVER_GROUPED)
    point = texts.where(is_plain).astype(float).to_numpy(copy=True)
    comma = np.where(texts.str.contains(".", regex=False), np.nan, point)
    if not (rest := texts[~is_plain]).str.contains(_NEVER_A_NUMBER).all():
        point[~is_plain], comma[~is_plain] = _parse_styled(rest)
    return point, comma


def _parse_styled(texts: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    texts = texts.str.normalize("NFKC").str.replace("−", "-").str.strip()
    if len(units := set(_CURRENCY.findall("".join(texts.tolist())))) == 1:
        unit = re.escape(units.pop())
        texts = texts.str.replace(rf"^(-?){unit} ?| ?{unit}$", r"\1", regex=True)
    texts = texts.str.replace(r"(\d)[ '](\d{3})", r"\1\2", regex=True)
    scale = np.where(texts.str.endswith("%"), 100, 1)
    texts = texts.str.rstrip("% ").str.removesuffix(".0")
    point = texts.where(~texts.str.fullmatch(_GROUPED_BY_COMMAS), texts.str.replace(",", ""))
    comma = texts.where(~texts.str.fullmatch(_GROUPED_BY_POINTS), texts.str.replace(".", ""))
    comma = comma.where(~comma.str.contains(".", regex=False), "").str.replace(",", ".")

    def floats(plain: pd.Index) -> np.ndarray:
        return plain.where(plain.str.fullmatch(_NUMBER)).astype(float).to_numpy() / scale

    return floats(point), floats(comma)


class Band(NamedTuple):
    """A range of numbers with both ends included. A single number is a band of no width."""

    low: float
    high: float


_AMOUNT = r"(\d+(?:\.\d+)?k?)"
_UNITS = re.compile(
    r"\b(?:aged?s?|of|old|from|de)\b|(?<![a-z])(?:years?|yrs?|ans|jahren?|años)\b|歳|[$£€,]|^y(?=\d)"
)
_AND_OVER = r"(?:and|or|&|und|et|ou|y|o) (?:over|older|above|more|up|älter|mehr|plus|más)"
_JUST = 1e-6


@lru_cache(maxsize=2**16)
def as_band(label: str) -> Band | None:
    """The range that a label such as '18 to 24 years', '65+' or 'Under $10k' names."""
    if (number := as_number(label)) is not None:
        return Band(number, number)
    text = " ".join(_UNITS.sub("", _with_spaces(without_thousands(label_key(label)))).split())

    def amounts(pattern: str) -> list[float]:
        found = re.fullmatch(pattern.replace("#", _AMOUNT), text)
        return [float(part.replace("k", "e3")) for part in found.groups() if part] if found else []

    if ends := amounts(r"# (?:to under|to less than|bis unter) #"):
        return Band(ends[0], ends[1] - _JUST)
    if ends := amounts(r"# ?(?:-|~|to|and|bis|à|a) ?#"):
        if text.endswith("k") and 1000 * ends[0] <= ends[1]:
            ends[0] *= 1000  # $10-20k
        return Band(*ends) if ends[0] <= ends[1] else None
    if ends := amounts(rf"# ?(?:\+|plus|以上|{_AND_OVER})|(?:>=|≥|y ge) ?#"):
        return Band(ends[0], math.inf)
    if ends := amounts(r"(?:over|above|more than|older than|>) ?#"):
        return Band(ends[0] + _JUST, math.inf)
    if ends := amounts(r"# (?:and|or|&) (?:under|younger|below|less)|(?:up to|<=|≤) ?#"):
        return Band(0, ends[0])
    if ends := amounts(r"(?:under|below|less than|younger than|unter|moins|menos|y lt|<) ?#"):
        return Band(0, ends[0] - _JUST)
    return Band(ends[0], ends[0]) if (ends := amounts("#")) else None


def without_thousands(label: str) -> str:
    """A band's label with 1,500, 1.500 and 1 500 all as 1500."""
    return _THOUSANDS.sub(lambda digits: re.sub(r"\D", "", digits[0]), label)


def _with_spaces(name: str) -> str:
    """A column's name as words: age_18_29 is age 18-29."""
    return re.sub(r"(?<=\d)_(?=\d)", "-", name).replace("_", " ")
