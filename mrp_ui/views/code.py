"""The Python behind a result."""

from collections.abc import Sequence

import streamlit as st


def show_code(python: str) -> None:
    with st.expander("Reproduce this in Python"):
        st.code(python, language="python", wrap_lines=True)


def group_lines(by: Sequence[str], answers: Sequence[str]) -> list[str]:
    """The lines that take a `trial` to a table of groups."""
    combined = f".combine({list(answers)})" if answers else ""
    return [
        f"estimates = trial.poststratify({list(by) or None}){combined}",
        "table = estimates.table()",
    ]
