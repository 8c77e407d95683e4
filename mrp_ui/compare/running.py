"""Carry out long studies in other processes, with progress and Cancel."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

from mrp_analysis.study.runner import Study
from mrp_ui.progress import progress_bar


def carry_out(
    studies: Sequence[Study],
    notice: str,
    *,
    turn: threading.Lock,
    workers: int,
    on_cancel: Callable[[], None],
    checkpoint: Callable[[Study], Path | None] = lambda study: None,
) -> None:
    """Make the remaining runs once `turn` is free. Any click interrupts, and loses no run."""
    total = sum(len(study.plan) for study in studies)
    place = st.empty()
    place.info(notice)
    with progress_bar("study", on_cancel=on_cancel, at_once=True) as progress:

        def report(note: str = "") -> None:
            done = sum(len(study.finished) for study in studies)
            progress(done / total, f"{done:,} of {total:,} runs{note}")

        while not turn.acquire(timeout=0.3):
            report("; waiting for another visitor's study")
        try:
            for study in studies:
                study.run(
                    workers=workers,
                    checkpoint=checkpoint(study),
                    background=True,
                    progress=lambda fraction, message: report(),
                )
        finally:
            turn.release()
    place.empty()
