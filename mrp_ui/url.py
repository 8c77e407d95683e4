"""Controls whose values live in the URL and follow the visitor from page to page.

The URL holds each option's name (`question=pro.choice`), not its label, and only where it differs
from the default. A choice that is not among the options gives way to the default, and says so.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from mrp_ui import text
from mrp_ui.address import address

ABSENT = "is not available here"
_NOTHING = "none"
_LARGEST = 1e15


def keep_private() -> None:
    """The rest of this page's controls may hold an upload's labels, so the URL gets tokens."""
    address().private = True


def read(name: str) -> str | None:
    """What the URL says of a control, or on arriving at a page, what it said on the last one."""
    return address().read(name)


def read_number[Number: (int, float)](
    name: str, default: Number, low: float, high: float
) -> Number:
    """A number of the default's type."""
    with suppress(ValueError):
        if low <= (value := type(default)(read(name) or "")) <= high:
            return value
    return default


def write(name: str, value: str | None) -> None:
    """Set a control; `None` is its default. Call it in a callback or before the control."""
    address().on_screen.pop(name, None)
    address().write(name, value)


def choose[Option](
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Mapping[Option, str] | Sequence[Option],
    default: Option | None = None,
    *,
    hold: bool = False,
    explicit: bool = False,
    absent: str = ABSENT,
    **arguments: Any,
) -> Option:
    """Pick one option with `st.selectbox`, `st.radio`, `st.select_slider` or the like.

    `options` maps each value to its label. The default is the first unless given. With `hold`,
    what is on screen counts as chosen, so it stays when another control moves the default.
    With `explicit` even the default is written, since other pages have another.
    `absent` is the plain text that follows the label of a choice that is no longer on offer.
    """
    labels = _labels(options)
    by_name = {str(option): option for option in labels}
    fallback = default if default is not None and default in labels else next(iter(labels))
    written = _asked_for(name, hold)
    value = by_name.get(written or "", fallback)
    if written and written not in by_name:
        _say_absent(widget, label, name, [written], [labels[value]], absent)

    def encode(option: Option | None) -> str | None:
        return None if option is None or (option == fallback and not explicit) else str(option)

    _show(widget, label, name, value, encode, **_offering(labels), **arguments)
    address().on_screen[name] = {str(value): labels[value]}
    return value


def choose_many(
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Mapping[str, str] | Sequence[str],
    default: Sequence[str] = (),
    *,
    hold: bool = False,
    **arguments: Any,
) -> list[str]:
    """Pick any number of options, with `st.multiselect` or multiple `st.pills`. See `choose`."""
    labels = _labels(options)
    fallback = [option for option in labels if option in default]
    written = _asked_for(name, hold)
    value = [option for option in labels if f"|{option}|" in f"|{written}|"] if written else []
    if written != _NOTHING:
        value = value or fallback
    if written and written != _NOTHING:
        offered = {part for option in value for part in str(option).split("|")}
        if lost := [part for part in written.split("|") if part not in offered]:
            _say_absent(widget, label, name, lost, [labels[option] for option in value])

    def encode(chosen: list[str]) -> str | None:
        return None if set(chosen) == set(fallback) else "|".join(chosen) or _NOTHING

    _show(widget, label, name, value, encode, **_offering(labels), **arguments)
    address().on_screen[name] = {str(option): labels[option] for option in value}
    return value


def number[Number: (int, float)](
    label: str, name: str, default: Number, **arguments: Any
) -> Number:
    """Type or step a number of the default's type, with `st.number_input`."""
    low, high = arguments.get("min_value", -_LARGEST), arguments.get("max_value", _LARGEST)
    value = read_number(name, default, low, high)

    def encode(typed: Number | None) -> str | None:
        return None if typed in (default, None) else str(typed)

    _show(st.number_input, label, name, value, encode, **arguments)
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


def _labels[Option](options: Mapping[Option, str] | Sequence[Option]) -> Mapping[Option, str]:
    return options if isinstance(options, Mapping) else {option: str(option) for option in options}


def _offering[Option](labels: Mapping[Option, str]) -> dict[str, Any]:
    return {"options": list(labels), "format_func": lambda option: labels.get(option, str(option))}


def _asked_for(name: str, hold: bool) -> str | None:
    """What the URL says of a control or, failing that and with `hold`, what it has on screen."""
    written, shown = read(name), address().on_screen.get(name)
    if written or not hold or shown is None:
        return written
    return "|".join(shown) or _NOTHING


def _say_absent(
    widget: Callable[..., Any],
    label: str,
    name: str,
    lost: Sequence[str],
    instead: Sequence[str],
    absent: str = ABSENT,
) -> None:
    """Warn where the visitor will see it. A name that was never on screen has no label to give."""
    known = address().on_screen.get(name, {})
    named = [known[choice] for choice in lost if choice in known]
    sentences = [f"“{choice}” {absent}." for choice in named] or [f"The choice asked for {absent}."]
    now = ", ".join(f"“{choice}”" for choice in instead) or "empty"
    place = getattr(widget, "__self__", st)
    if place is st.sidebar:  # which a phone hides
        place = st
    place.warning(f"{text.markdown(' '.join(sentences))} {label} is now {text.markdown(now)}.")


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
