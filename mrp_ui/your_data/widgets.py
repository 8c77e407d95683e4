"""Controls that show the recipe, and change it only when the visitor does."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from mrp_core.errors import InputError, listed
from mrp_data.files.table import Table
from mrp_ui import text

_REFUSAL = "your_data.refusal"


def ask(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    change: Callable[[Any], object],
    place: str = "",
    /,
    **options: Any,
) -> None:
    """A widget that holds `value`. Being a callback, `change` runs even if the visitor moves on.

    `place` tells apart widgets with one label. A mapping of `options` gives each one's words.
    """
    key = key_of(label, place)

    def receive() -> None:
        try:
            change(st.session_state[key])
        except InputError as error:
            st.session_state[_REFUSAL] = str(error)

    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    if isinstance(words := options.get("options"), Mapping):
        options["format_func"] = words.get
    widget(label, key=key, on_change=receive, **options)


def key_of(label: str, place: str = "") -> str:
    return f"your_data-{label}-{place}"


def show_refusal() -> None:
    """Say why the last change to a widget was not made."""
    if refusal := st.session_state.pop(_REFUSAL, None):
        st.error(text.markdown(refusal))


def column_titles(table: Table) -> dict[str, str]:
    """Each column's name, with its question if the file has one."""
    questions = {column: table.codebook(column).question[:100] for column in table.columns}
    return {name: f"{name}: {asked}" if asked else name for name, asked in questions.items()}


def choose_column(
    label: str,
    table: Table,
    current: str | None,
    change: Callable[[Any], None],
    *,
    optional: str | None = None,
    hint: str | None = None,
    place: str = "",
    also: Mapping[str, str] | None = None,
) -> str | None:
    """Pick one of a table's columns, each shown with its question.

    `optional` names having none, and `also` has any choices that are no column.
    """
    titles = ({"": f"({optional})"} if optional else {}) | dict(also or {}) | column_titles(table)
    wanted = current or ""
    found = wanted if wanted in titles else table.find(wanted)
    ask(
        st.selectbox,
        label,
        found,
        lambda column: change(column or None),
        f"{table.name}-{place}",
        options=titles,
        index=None,
        help=hint,
        placeholder="Choose a column, or type to search",
    )
    if current and found is None:
        st.error(text.markdown(f"{table.name} has no column {listed([current])}. Choose again."))
    return found or None


def ask_percent(
    label: str,
    share: float | None,
    change: Callable[[float | None], object],
    place: str = "",
    *,
    most: float = 100,
    default: float | None = None,
    **options: Any,
) -> None:
    """A share, typed as a percentage. While the box is empty it shows any `default`."""
    ask(
        st.number_input,
        label,
        None if share is None else round(100 * share, 8),
        lambda percent: change(None if percent is None else round(percent / 100, 10)),
        place,
        min_value=0.0,
        max_value=float(most),
        value=None,
        step=1.0,
        format="%g",
        placeholder=None if default is None else f"{100 * default:g}",
        **options,
    )


def show_choice(words: str, undo: Callable[[], None], place: str = "") -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(text.markdown(words), width="content")
        st.button("Undo", key_of(words, place), on_click=undo, type="tertiary")
