"""When two values are one level."""

import unicodedata
from datetime import datetime
from functools import lru_cache


def label_of(value: object) -> str:
    """A value as text: 1, 1.0 and "1" are one label."""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


@lru_cache(maxsize=2**17)
def level_key(label: str) -> str:
    """The same for one label in any case or spacing, and with or without leading zeros."""
    key = " ".join(unicodedata.normalize("NFKC", label).replace("’", "'").casefold().split())
    return key.lstrip("0") or "0" if key.isdecimal() else key
