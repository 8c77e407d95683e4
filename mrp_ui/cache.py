"""A bounded cache that all visitors share, for results that take long enough to show progress.

Streamlit's own caches replay or forbid what a cached function draws, which rules out a live
progress bar. A page that may show an upload keeps its results in the visitor's session instead.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import streamlit as st

from mrp_core.model.description import Progress
from mrp_ui.address import address

PRIVATE = "cache.private"
_PRIVATE_RESULTS = 12


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    result: Any = None


class SharedCache:
    """Keeps the `size` results used most recently. Callers must not change a result."""

    def __init__(self, size: int) -> None:
        self._slot = lru_cache(size)(lambda key: _Slot())

    def get[Result](
        self, key: Hashable, compute: Callable[[], Result], progress: Progress | None = None
    ) -> Result:
        """The result for a key, computed once even if a whole class asks at the same moment."""
        cache = self
        if address().private:
            cache = st.session_state.setdefault(PRIVATE, SharedCache(_PRIVATE_RESULTS))
        slot = cache._slot((self, key))
        while not slot.lock.acquire(timeout=0.2):
            if progress:
                progress(0, "Waiting for the same result, already under way")
        try:
            if slot.result is None:
                slot.result = compute()
            return slot.result
        finally:
            slot.lock.release()
