"""What a label means: which spellings are one level, and which answers are yes, no or none."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

_YES = {"1", "yes", "y", "true", "t", "ja", "oui", "si", "sí", "sì", "sim"}
_YES |= {"support", "favor", "favour", "in favor", "in favour", "approve", "agree", "for"}
_NO = {"0", "no", "n", "false", "f", "nein", "nee", "nej", "non", "não"}
_NO |= {"oppose", "opposed", "disapprove", "disagree", "against"}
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
# Codes that survey firms put beyond the end of a scale for those who gave no answer.
_MISSING_CODE = re.compile(r"-\d+|9*[789]|9+6|7{2,}|8{2,}")


def label_of(value: object) -> str:
    """A value as text: 1, 1.0 and "1" are one label."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


@lru_cache(maxsize=2**17)
def level_key(label: str) -> str:
    """The same for one label in any case or spacing, and with or without leading zeros."""
    key = " ".join(unicodedata.normalize("NFKC", label).replace("’", "'").casefold().split())
    return key.lstrip("0") or "0" if key.isdecimal() else key


def is_declined(label: str) -> bool:
    """Whether a label says that the respondent did not know, or would not say."""
    text = _ASIDES.sub("", key := level_key(label)).strip(". ") or key.strip("()[]")
    parts = [part for part in re.split(r" ?/ ?| or ", text) if part != "never heard"]
    return bool(_DECLINED.fullmatch(text) or (parts and all(map(_DECLINED.fullmatch, parts))))


def yes_answers(labels: Sequence[str], codes: Mapping[str, str] | None = None) -> list[str] | None:
    """Those of a question's answers that are yes, or None unless each is plainly yes or no.

    `codes` are what the labels stand for in a file. A label that is itself yes or no comes first.
    """
    for names in (labels, [(codes or {}).get(label, "") for label in labels]):
        keys = [re.sub(r"^\d[.):] ", "", level_key(name)).rstrip(".") for name in names]
        if set(keys) <= _YES | _NO:
            return [label for label, key in zip(labels, keys, strict=True) if key in _YES]
    return None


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
