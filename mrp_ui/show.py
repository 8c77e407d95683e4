"""Put a figure or a table on the page, with a way to save it."""

import html
from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mrp_ui import text
from mrp_ui.export import table_bytes
from mrp_ui.figures.theme import CONFIG


def show_figure(
    figure: go.Figure, title: str, how_to_read: str, data: pd.DataFrame, *, key: str | None = None
) -> None:
    """A titled figure with one sentence on how to read it. Both are plain text, escaped here.

    Give a `key` if two figures on a page could share a title.
    """
    name = text.slug(title)
    key = key or name
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{text.markdown(title)}**", width="stretch")
            with st.popover("Save", type="tertiary", key=f"save-{key}"):
                st.download_button(
                    "Figure (HTML)",
                    lambda: figure_page(figure, title, how_to_read),
                    f"{name}.html",
                    "text/html",
                    key=f"figure-{key}",
                    on_click="ignore",
                )
                download_table("Data (CSV)", data, f"{name}.csv", key=f"data-{key}")
                st.caption("For a PNG, point at the figure and click the camera.")
        st.caption(text.markdown(how_to_read))
        st.plotly_chart(
            figure,
            key=f"{figure.layout.meta or 'chart'}-{key}",
            config=CONFIG | {"toImageButtonOptions": {"scale": 3, "filename": name}},
            alt=f"{title}. {how_to_read}",
        )


def download_table(label: str, table: pd.DataFrame, file_name: str, *, key: str) -> None:
    """A button that builds the file only when clicked. The name's ending picks the format."""
    ending = "." + file_name.rpartition(".")[2]
    st.download_button(
        label, lambda: table_bytes(table, ending), file_name, key=key, on_click="ignore"
    )


def show_numbers(
    numbers: Mapping[str, tuple[str, str]], notes: Mapping[str, str] | None = None
) -> None:
    """A row of headline numbers that wraps on a phone: label -> (value, hint), in Markdown."""
    with st.container(horizontal=True, gap="medium"):
        for label, (value, hint) in numbers.items():
            note = (notes or {}).get(label) or None
            st.metric(label, value, help=hint, width="content", delta_description=note)


def show_table(table: pd.DataFrame, name: str, shares: tuple[str, ...] = ()) -> None:
    """A sortable table with its `shares` columns as percentages, and a download."""
    formats: dict[str, Any] = {
        column: st.column_config.NumberColumn(format="%.1f%%") for column in shares
    }
    shown = table.assign(**{column: 100 * table[column] for column in shares if column in table})
    st.dataframe(shown, hide_index=True, column_config=formats)
    with st.container(horizontal=True):
        download_table("Download CSV", table, f"{name}.csv", key=f"csv-{name}")
        download_table("Download Excel", table, f"{name}.xlsx", key=f"excel-{name}")


def figure_page(figure: go.Figure, title: str, how_to_read: str) -> str:
    """One figure as a web page that opens offline."""
    chart = figure.to_html(full_html=False, include_plotlyjs=True, config=CONFIG, validate=False)
    return (
        f'<!doctype html><meta charset="utf-8"><title>{html.escape(title)}</title>'
        '<body style="font-family:sans-serif;max-width:56rem;margin:2rem auto">'
        f"<h2>{html.escape(title)}</h2><p>{html.escape(how_to_read)}</p>{chart}</body>"
    )
