"""The project's Plotly figures as PNG files. Matplotlib draws them, since Plotly needs a browser.

Only what `mrp_ui.figures` uses is drawn: lines, fills, marks, words, bars and straight paths.
"""

import html
import io
import re
import textwrap
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import PercentFormatter

from mrp_analysis.analysis import Analysis
from mrp_analysis.poll import Poll
from mrp_ui.figures.estimates import Exhibit
from mrp_ui.report.exhibits import exhibits_of, overview_exhibits, subject_of
from mrp_ui.report.summary import to_add_up
from mrp_ui.saved import Subject

_WIDTH, _LEAST_HEIGHT, _DOTS = 10, 5.625, 192  # inches, and dots to the inch: 1920 by 1080
_PIXELS_AN_INCH = 110
_MARKERS = {"circle": "o", "diamond": "D", "square": "s"}
Settings = Mapping[str, Any]


def images_zip(result: Analysis | Poll, answers: Sequence[str] = ()) -> bytes:
    """An image of each figure in the report, numbered in its order."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, (exhibit, subject) in enumerate(_exhibits(result, answers), start=1):
            name = Subject(exhibit.title).file_name(f"{number:03} {subject.question}")
            with archive.open(f"{name}.png", "w") as file:
                draw(exhibit, subject).savefig(file, format="png", dpi=_DOTS)
    return buffer.getvalue()


def _exhibits(result: Analysis | Poll, answers: Sequence[str]) -> Iterator[tuple[Exhibit, Subject]]:
    if isinstance(result, Poll):
        yield from zip(overview_exhibits(result), repeat(subject_of(result)))
        for analysis in result.analyses.values():
            yield from _exhibits(analysis, to_add_up(analysis, answers))
    else:
        yield from zip(exhibits_of(result, answers), repeat(subject_of(result)))


def draw(exhibit: Exhibit, subject: Subject) -> Figure:
    """Under its question and title, and over its model and data."""
    drawn = exhibit.figure.to_plotly_json()["layout"]
    height = max(_LEAST_HEIGHT, drawn["height"] / _PIXELS_AN_INCH + 1)
    figure = Figure((_WIDTH, height), layout=ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.25))
    axes = figure.subplots()
    for shape in drawn.get("shapes", ()):
        _fill(axes, shape)
    for trace in exhibit.figure.data:
        _trace(axes, trace.to_plotly_json(), drawn["xaxis"])
    for name in "xy":
        _axis(axes, name, drawn[f"{name}axis"])
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="outside right center", frameon=False)
    heading = textwrap.wrap(subject.question, 90, max_lines=3)
    figure.suptitle(_plain("\n".join([*heading, exhibit.title])), weight="bold")
    foot = textwrap.fill(" · ".join(subject.lines[1:]), 170, max_lines=3)
    figure.supxlabel(_plain(foot), size=7, color="#5a626a")
    return figure


def _places(values: Sequence[Any], axis: Settings) -> np.ndarray:
    """Positions along an axis. A blank is a break in a line."""
    if names := axis.get("categoryarray"):
        return pd.Series(values).map({name: at for at, name in enumerate(names)}).to_numpy(float)
    return np.asarray(values, "datetime64[D]" if axis.get("type") == "date" else float)


def _trace(axes: Axes, trace: Settings, across: Settings) -> None:
    x, y, marker = _places(trace["x"], across), trace["y"], trace.get("marker", {})
    line, mode = trace.get("line", {}), trace.get("mode", "")
    style: dict[str, Any] = {"alpha": trace.get("opacity"), "label": None}
    if trace.get("showlegend", True):
        style["label"] = _words(trace.get("name", ""))
    if trace["type"] == "bar":
        axes.bar(x, y, 0.9 * min(np.diff(x), default=1), color=_colour(marker["color"]), **style)
    elif trace.get("fill"):
        hatch = "////" if "fillpattern" in trace else None
        axes.fill(x, y, fc=_colour(trace["fillcolor"]), ec="grey", lw=0, hatch=hatch, **style)
    elif mode == "text":
        inks = np.broadcast_to(trace["textfont"].get("color", "black"), len(x))
        places = np.broadcast_to(trace.get("textposition", ""), len(x))
        for left, up, words, ink, place in zip(x, y, trace["text"], inks, places, strict=True):
            side = "left" if "right" in place else "center"
            axes.text(left, up, _words(words), color=ink, ha=side, va="center", size=8)
    elif mode == "markers":
        shape, _, is_open = marker.get("symbol", "circle").partition("-")
        ink, size = _colour(marker["color"]), 0.65 * marker["size"]
        face = "none" if is_open else ink
        axes.plot(x, y, _MARKERS[shape], ms=size, mec=ink, mfc=face, **style)
    elif line["width"]:
        dashes = "--" if line.get("dash") else "-"
        axes.plot(x, y, dashes, color=_colour(line["color"]), lw=0.75 * line["width"], **style)


def _fill(axes: Axes, shape: Settings) -> None:
    rings = re.findall(r"M([^Z]+)Z", shape["path"])
    points = (np.array(re.split("[L,]", ring), float).reshape(-1, 2) for ring in rings)
    path = Path.make_compound_path(*map(Path, points))
    edge = {"ec": _colour(shape["line"]["color"]), "lw": 0.75 * shape["line"]["width"]}
    axes.add_artist(PathPatch(path, fc=_colour(shape["fillcolor"]), **edge))


def _axis(axes: Axes, name: str, settings: Settings) -> None:
    axis = getattr(axes, f"{name}axis")
    if names := settings.get("categoryarray"):
        axis.set_ticks(range(len(names)), list(map(_words, names)))
    elif "tickvals" in settings:
        labels = settings.get("ticktext") or map("{:g}".format, settings["tickvals"])
        axis.set_ticks(settings["tickvals"], list(map(_words, labels)), size=8)
    elif "%" in settings.get("tickformat", ""):
        axis.set_major_formatter(PercentFormatter(1))
    if "range" in settings:
        axes.set(**{f"{name}lim": settings["range"]})
    if "scaleanchor" in settings:
        axes.set_aspect("equal")
    axis.set_label_text(_words(settings.get("title", {}).get("text", "")))
    axis.set_visible(settings.get("visible", True))
    axis.set_tick_params(length=0, gridOn=settings.get("showgrid", False), grid_color="#e8ebee")
    axes.set(frame_on=False, axisbelow=True)


def _colour(css: str) -> Any:
    if not css.startswith("rgb"):
        return css
    red, green, blue, *opacity = map(float, re.findall(r"[\d.]+", css))
    return red / 255, green / 255, blue / 255, *opacity


def _words(markup: str) -> str:
    return _plain(html.unescape(markup.replace("<br>", " ")))


def _plain(words: str) -> str:
    """Matplotlib would read what lies between two dollar signs as mathematics."""
    return words.replace("$", r"\$")
