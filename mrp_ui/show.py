"""Put a figure or a table on the page, with a way to save it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mrp_ui import text
from mrp_ui.export import table_bytes
from mrp_ui.saved import Subject, figure_config, figure_page
from mrp_ui.units import MEASURED, SHARE, Units


def set_subject(**parts: str) -> None:
    """Say what the rest of the page is about, for whatever is saved from it.

    The parts are those of `Subject`, in plain text. Any that is not given stays as it was.
    """
    st.session_state["subject"] = replace(page_subject(), **parts)


def clear_subject() -> None:
    st.session_state["subject"] = Subject()


def page_subject() -> Subject:
    return st.session_state.get("subject", Subject())


def show_figure(
    figure: go.Figure, title: str, how_to_read: str, data: pd.DataFrame, *, key: str | None = None
) -> None:
    """A titled figure with one sentence on how to read it. Both are plain text, escaped here.

    Give a `key` if two figures on a page could share a title.
    """
    subject, key = page_subject(), key or text.slug(title)
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{text.markdown(title)}**", width="stretch")
            with st.popover("Save", type="tertiary", key=f"save-{key}"):
                html = partial(figure_page, figure, title, how_to_read, subject)
                style = {"mime": "text/html", "key": f"figure-{key}"}
                download("Figure (HTML)", html, f"{title}.html", subject, **style)
                download_table("Data (CSV)", data, f"{title}.csv", key=f"data-{key}")
                st.caption("For a PNG, point at the figure and click the camera.")
        st.caption(text.markdown(how_to_read))
        st.plotly_chart(
            figure,
            key=f"{figure.layout.meta or 'chart'}-{key}",
            config=figure_config(title, subject),
            alt=f"{title}. {how_to_read}",
        )


def download(
    label: str, build: Callable[[], str | bytes], file_name: str, subject: Subject, **style: Any
) -> None:
    """A button that builds its file only when clicked. The `subject` is added to the name."""
    title, _, ending = file_name.rpartition(".")
    name = f"{subject.file_name(title)}.{ending}"
    st.download_button(label, build, name, on_click="ignore", **style)


def download_table(label: str, table: pd.DataFrame, file_name: str, *, key: str) -> None:
    """The name's ending picks the format. The page's subject is also added to the columns."""
    subject, ending = page_subject(), "." + file_name.rpartition(".")[2]
    download(label, lambda: table_bytes(subject.label(table), ending), file_name, subject, key=key)


def in_columns[Item](
    items: Iterable[Item], across: int = 2, gap: Literal["small", "medium"] = "medium"
) -> Iterator[tuple[DeltaGenerator, Item]]:
    """Each item with its place, in rows of equal columns."""
    for position, item in enumerate(items):
        if position % across == 0:
            columns = st.columns(across, gap=gap)
        yield columns[position % across], item


def number_row() -> DeltaGenerator:
    """A place for headline numbers, which wraps on a phone."""
    return st.container(horizontal=True, gap="medium")


def show_number(label: str, value: str, hint: str, note: str = "") -> None:
    """A headline number, with any `note` under it. All are in Markdown."""
    st.metric(label, value, help=hint, width="content", delta_description=note or None)


def show_table(
    table: pd.DataFrame,
    name: str,
    measured: Sequence[str] = MEASURED,
    gaps: Sequence[str] = (),
    units: Units = SHARE,
) -> None:
    """A sortable table, with headings in words, and a download that keeps the columns' names.

    The `measured` columns are in `units`, and `gaps` are differences between such values.
    """
    shown, columns = table.copy(), {}
    for column in table:
        heading = text.heading(column)
        if column in measured or column in gaps:
            scale = units if column in measured else units.gap
            values, digits = scale.factor * table[column], units.digits or 0
            # What rounds to zero would otherwise keep its minus sign.
            shown[column] = values.mask(values.between(-0.5 / 10**digits, 0), 0.0)
            form = f"%,.{digits}f" + ("%%" if scale.are_shares else "")
            columns[column] = st.column_config.NumberColumn(scale.titled(heading), format=form)
        else:
            columns[column] = st.column_config.Column(heading)
    st.dataframe(shown, hide_index=True, column_config=columns, placeholder=text.MISSING)
    with st.container(horizontal=True):
        download_table("Download CSV", table, f"{name}.csv", key=f"csv-{name}")
        download_table("Download Excel", table, f"{name}.xlsx", key=f"excel-{name}")
