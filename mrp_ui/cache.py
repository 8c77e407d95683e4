"""A bounded cache that all visitors share, for results that take long enough to show progress.

Streamlit's own caches replay or forbid what a cached function draws, which rules out a live
progress bar. Results of an upload belong in the visitor's session state, never here.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

from mrp_core.model.description import Progress

Result = TypeVar("Result")


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    result: Any = None


class SharedCache:
    """Keeps the `size` results used most recently. Callers must not change a result."""

    def __init__(self, size: int) -> None:
        self._slot = lru_cache(size)(lambda key: _Slot())

    def get(
        self, key: Hashable, compute: Callable[[], Result], progress: Progress | None = None
    ) -> Result:
        """The result for a key, computed once even if a whole class asks at the same moment."""
        slot = self._slot(key)
        while not slot.lock.acquire(timeout=0.2):
            if progress:
                progress(0, "Waiting for the same result, already under way")
        try:
            if slot.result is None:
                slot.result = compute()
            return slot.result
        finally:
            slot.lock.release()
