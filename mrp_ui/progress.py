"""A progress bar with a Cancel button, which appears only once a step proves slow."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from mrp_core.model.description import Progress
from mrp_ui import text

QUIET_SECONDS = 0.6
REFRESH_SECONDS = 0.15
_SERIALS = itertools.count()  # a page can have several bars, and each needs its own key


@contextmanager
def progress_bar(
    job: object, *, on_cancel: Callable[[], None] | None = None, at_once: bool = False
) -> Iterator[Progress]:
    """Yield a `progress(fraction, message)` callback for the library's slow calls.

    Any click makes Streamlit raise from the callback, which stops the work. After Cancel the page
    runs again, so `on_cancel` should change the settings to something quick. Without it, the page
    ends here with an offer to start again, for as long as it asks for the same `job`.
    """

    def remember_cancelled() -> None:
        st.session_state["progress.cancelled"] = job

    if st.session_state.get("progress.cancelled", ()) == job:
        st.info("Cancelled. Change a setting, or start again.")
        st.button("Start again", on_click=lambda: st.session_state.pop("progress.cancelled", None))
        st.stop()

    place = None
    bar = None
    due = time.monotonic() + (0 if at_once else QUIET_SECONDS)

    def report(fraction: float, message: str) -> None:
        nonlocal place, bar, due
        # A step that starts at zero may be silent for long, as compiling is: never skip it.
        if time.monotonic() < due and (bar is None or fraction > 0):
            return
        due = time.monotonic() + REFRESH_SECONDS
        if bar is None:
            place, serial = st.bottom.empty(), next(_SERIALS)
            box = place.container(
                key=f"progress-{serial}", horizontal=True, vertical_alignment="center", wrap=False
            )
            bar = box.empty()
            box.button("Cancel", key=f"cancel-{serial}", on_click=on_cancel or remember_cancelled)
        bar.progress(min(max(float(fraction), 0.0), 1.0), text.markdown(message))

    try:
        yield report
    finally:
        if place is not None:
            place.empty()
