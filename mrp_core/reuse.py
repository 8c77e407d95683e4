"""Read a table once for many fits. Only a caller who will not change its tables may ask for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

Reader = TypeVar("Reader", bound=Callable[..., Any])

_read: ContextVar[dict[tuple, tuple] | None] = ContextVar("read", default=None)


@contextmanager
def unchanging_tables() -> Iterator[None]:
    """Within this, in this thread, each `reusable` reading of a table is made only once."""
    token = _read.set({})
    try:
        yield
    finally:
        _read.reset(token)


def reusable(reader: Reader) -> Reader:
    """Mark a function of a table and hashable arguments, whose result nobody changes."""

    @wraps(reader)
    def read(table: Any, *arguments: Any) -> Any:
        if (known := _read.get()) is None:
            return reader(table, *arguments)
        key = (reader, id(table), arguments)
        if key not in known:
            # Holding the table stops another from being given its id.
            known[key] = (table, reader(table, *arguments))
        return known[key][1]

    return cast(Reader, read)
