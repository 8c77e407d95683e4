"""Controls whose values live in the URL and follow the visitor from page to page.

The URL holds each option's name (`question=pro.choice`), not its label, and only where it differs
from the default. A value that is not among the options counts as the default.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

Option = TypeVar("Option")


def enter(page: str, *, private: bool = False) -> None:
    """Note which page is running. Streamlit empties the URL on a change of page.

    A `private` page's options come from uploads, so they stay out of the URL and the history.
    """
    st.session_state["url.private"] = private
    if st.session_state.get("url.page") != page:
        st.session_state["url.page"] = page
        st.session_state["url.restored"] = set()


def read(name: str) -> str | None:
    """What the URL says of a control, or on arriving at a page, what it said on the last one."""
    restored = st.session_state.setdefault("url.restored", set())
    from_session = name not in restored or st.session_state.get("url.private")
    restored.add(name)
    kept = st.session_state.get(f"url.kept.{name}") if from_session else None
    return st.query_params.get(name, kept)


def read_integer(name: str, low: int, high: int, default: int) -> int:
    written = read(name) or ""
    valid = written.isdecimal() and len(written) < 12 and low <= int(written) <= high
    return int(written) if valid else default


def write(name: str, value: str | None) -> None:
    """Set a control; `None` is its default. Call it in a callback or before the control."""
    st.session_state[f"url.kept.{name}"] = value
    if value is None or st.session_state.get("url.private"):
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value


def choose(
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Mapping[Option, str] | Sequence[Option],
    default: Option | None = None,
    **arguments: Any,
) -> Option:
    """Pick one option with `st.selectbox`, `st.radio`, `st.select_slider` or the like.

    `options` maps each value to its label. The default is the first unless given.
    """
    labels = _labels(options)
    by_name = {str(option): option for option in labels}
    fallback = default if default is not None and default in labels else next(iter(labels))
    value = by_name.get(read(name) or "", fallback)
    _show(
        widget,
        label,
        name,
        value,
        lambda option: None if option in (fallback, None) else str(option),
        options=list(labels),
        format_func=lambda option: labels.get(option, str(option)),
        **arguments,
    )
    return value


def choose_many(
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Mapping[str, str] | Sequence[str],
    default: Sequence[str] = (),
    **arguments: Any,
) -> list[str]:
    """Pick any number of options, with `st.multiselect` or multiple `st.pills`."""
    labels = _labels(options)
    fallback = [option for option in labels if option in default]
    written = read(name)
    value = [option for option in labels if f"|{option}|" in f"|{written}|"] if written else []
    if not value and written != "none":
        value = fallback
    _show(
        widget,
        label,
        name,
        value,
        lambda chosen: None if set(chosen) == set(fallback) else "|".join(chosen) or "none",
        options=list(labels),
        format_func=lambda option: labels.get(option, str(option)),
        **arguments,
    )
    return value


def integer(label: str, name: str, low: int, high: int, default: int, **arguments: Any) -> int:
    """Type or step a whole number."""
    value = read_integer(name, low, high, default)
    _show(
        st.number_input,
        label,
        name,
        value,
        lambda number: None if number in (default, None) else str(number),
        min_value=low,
        max_value=high,
        **arguments,
    )
    return value


def view(options: Mapping[str, str], name: str = "view") -> str:
    """A row of tabs. The caller draws only the chosen one, so hidden views cost nothing."""
    return choose(
        st.segmented_control,
        "View",
        name,
        options,
        required=True,
        wrap=True,
        label_visibility="collapsed",
    )


def _labels(options: Mapping[Option, str] | Sequence[Option]) -> Mapping[Option, str]:
    return options if isinstance(options, Mapping) else {option: str(option) for option in options}


def _show(
    widget: Callable[..., Any],
    label: str,
    name: str,
    value: Any,
    encode: Callable[[Any], str | None],
    **arguments: Any,
) -> None:
    key = f"url-{name}"
    write(name, encode(value))
    st.session_state[key] = value
    widget(
        label, key=key, on_change=lambda: write(name, encode(st.session_state[key])), **arguments
    )
