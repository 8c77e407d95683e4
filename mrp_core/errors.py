"""The one error that users are meant to read."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something in the user's input needs changing. The message is one line and says what."""


def listed(values: Iterable[object], most: int = 5) -> str:
    """Quote a few values for a message: 'a', 'b' and 3 more."""
    quoted = [repr(str(value)[:60]) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
