"""Places to upload files, and the files that are open."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from mrp_analysis.preparation.inputs import SEVERAL, each_of
from mrp_core.errors import InputError
from mrp_data.files.reading import TABLE_ENDINGS, list_parts, open_table
from mrp_data.files.shapes import OUTLINE_ENDINGS, list_layers, open_shapes
from mrp_data.files.table import Table
from mrp_ui import text
from mrp_ui.page import uploads_allowed
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.widgets import ask

_UNDER_A_HEADING = ("survey", "population", "margins", "areas")


def upload(
    draft: Draft,
    label: str,
    use: Callable[[str, bytes], None],
    endings: Sequence[str],
    hint: str | None = None,
) -> str | None:
    """A place to drop a file for `use`. Gives the name of one that it refused."""
    if not uploads_allowed():
        st.caption(f"{label}: uploads are turned off on this server.")
        return None
    key = draft.key(label)

    # A callback, so that the file is kept even if the visitor has already moved to another step.
    def receive() -> None:
        draft.refusals.pop(key, None)
        if file := st.session_state[key]:
            try:
                use(file.name, file.getvalue())
                draft.edition += 1
            except InputError as error:
                draft.refusals[key] = str(error)

    file = st.file_uploader(label, list(endings), key=key, help=hint, on_change=receive)
    if file is None or key not in draft.refusals:
        return None
    st.error(text.markdown(draft.refusals[key]))
    return file.name


def attachment(
    draft: Draft,
    role: str,
    label: str,
    hint: str | None = None,
    then: Callable[[Any], None] = lambda file: None,
) -> None:
    """The files in one role of `Inputs`, and a place to upload one. `then` hears of changes."""
    is_map = role == "outlines"

    def replace(old: Any, new: Any) -> None:
        held = new
        if role in SEVERAL:
            gone = {file.name for file in (old, new) if file}
            others = [file for file in draft.inputs.files(role) if file.name not in gone]
            held = (*others, new) if new else tuple(others)
        draft.attach(**{role: held})
        then(new)
        names = [file.name for each in vars(draft.inputs) for file in draft.inputs.files(each)]
        draft.books = {
            b: draft.books[b] for b in draft.books if any(n.startswith(b) for n in names)
        }

    def open_part(old: Any, book: str, part: str | None) -> None:
        if part:
            replace(old, read(f"{book}#{part}", draft.books[book][0]))

    def receive(name: str, content: bytes) -> None:
        parts = (list_layers if is_map else list_parts)(name, content)
        if len(parts) > 1:
            draft.books[name] = content, parts
        wanted = {w.partition("#")[2] for w in each_of(getattr(draft.recipe.files, role))}
        part = next((part for part in parts if part in wanted), None)
        replace(None, read(f"{name}#{part}" if part else name, content))

    def choose_part(old: Any, name: str) -> None:
        book = next((b for b in draft.books if name == b or name.startswith(f"{b}#")), None)
        if book is not None:
            ask(
                st.selectbox,
                "Layer" if is_map else "Sheet",
                name[len(book) + 1 :] or None,
                partial(open_part, old, book),
                f"{role}-{name}",
                options=draft.books[book][1],
                index=None,
                placeholder="Choose another" if old else "Choose one",
            )

    read = open_shapes if is_map else open_table
    for file in draft.inputs.files(role):
        what = "" if role in _UNDER_A_HEADING else f"{label}  \n"
        _show_file(file, what, partial(replace, file, None), draft.key(role, file.name))
        choose_part(file, file.name)
    if role in SEVERAL or not draft.inputs.files(role):
        endings = OUTLINE_ENDINGS if is_map else TABLE_ENDINGS
        if refused := upload(draft, label, receive, endings, hint):
            choose_part(None, refused)


def _show_file(file: Any, what: str, remove: Callable[[], None], key: str) -> None:
    size = ""
    if isinstance(file, Table):
        size = f": {text.count(file.rows, 'row')}, {text.count(len(file.columns), 'column')}"
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"{what}**{text.markdown(file.name)}**{size}", width="stretch")
        st.button("Remove", key=f"{key}-remove", on_click=remove)
