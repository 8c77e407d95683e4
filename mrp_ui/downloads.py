"""Built-in data sets on a page: a download has a Cancel button, and a failure a Try again."""

from collections.abc import Callable

import streamlit as st

import mrp_core as mrp
from mrp_data.builtin.downloads import DownloadError
from mrp_data.dataset import Dataset
from mrp_ui import text
from mrp_ui.cache import SharedCache
from mrp_ui.progress import progress_bar

_DATASETS = SharedCache(len(mrp.DATASETS))


def load(name: str, on_cancel: Callable[[], None] | None = None) -> Dataset:
    with progress_bar(("download", name), on_cancel=on_cancel) as progress:
        return _DATASETS.get(name, lambda: mrp.load_dataset(name, progress), progress)


def load_or_explain(name: str, on_cancel: Callable[[], None] | None = None) -> Dataset | None:
    try:
        return load(name, on_cancel)
    except DownloadError as error:
        files = [f"- {text.markdown(file.name)}: <{file.url}>" for file in error.sources]
        st.error("\n".join([text.markdown(error.advice), *files]))
        st.button("Try again", key=f"download.{name}", type="primary")
        return None


def load_on_click(label: str, name: str, hint: str) -> Dataset | None:
    """A button that loads a data set. After Cancel the page is as it was."""
    if st.button(label, help=hint) or st.session_state.get(f"download.{name}"):
        return load_or_explain(name, on_cancel=lambda: None)
    return None
