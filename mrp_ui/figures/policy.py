"""Policy against opinion: the votes and their curve, the rival slopes, and a map of defiance."""

import numpy as np
import pandas as pd
from scipy.special import expit

from mrp_analysis.policy.responsiveness import Responsiveness
from mrp_data.geography.outlines import Outlines
from mrp_ui import text
from mrp_ui.figures import scales, theme
from mrp_ui.figures.estimates import Exhibit, row_labels
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.figures.maps import area_map
from mrp_ui.units import NUMBER, SHARE, units_of

METHODS = {
    "truth": "True opinion",
    "raw": "Raw means",
    "means": "MRP means",
    "draws": "Draw by draw",
    "joint": "Joint model",
}
PARTY_COLOURS = {
    "Democrat": scales.PARTIES[1],
    "Republican": scales.PARTIES[-2],
    "Independent": theme.COMPARISON,
}
DEFIANCE = scales.Scale(
    (0.2, 0.4, 0.6, 0.8),
    scales.WIDTHS[:4] + scales.WIDTHS[-2:-1],
    ("20", "40", "60", "80%"),
    lambda share: f"Against the majority: {text.percent(share, 0)}",
)
_CURVE_DRAWS, _CURVE_ROWS = 200, 50


def votes_against_opinion(result: Responsiveness, senators: pd.DataFrame | None) -> Exhibit:
    """A dot for each area, or for each of some `senators`, whose vote is their `policy`."""
    areas, by, units = result.areas(), list(result.estimates.by), units_of(result.estimates)
    if senators is None:
        scale = NUMBER if result.votes.is_continuous else SHARE
        axis = theme.axis("Outcome" if result.votes.is_continuous else "Share of yes", scale)
        dots = areas.assign(party="", y=areas["policy"])
        said = row_labels(areas, by) + ": " + areas["policy"].map(scale.write)
    else:
        axis = theme.axis(tickvals=[0, 1], ticktext=["Nay", "Yea"])
        dots = senators.merge(areas[[*by, "estimate"]])
        # A state's two senators would otherwise hide each other.
        dots["y"] = dots["policy"] + 0.05 * dots.groupby(by).cumcount() - 0.025
        said = dots["senator"] + ", " + dots["state"]
    least, most = theme.padded_range(areas["estimate"])
    opinions = np.linspace(least, most, 30)
    low, middle, high = np.quantile(_curves(result, opinions), [0.05, 0.5, 0.95], axis=0)
    band = theme.band(opinions, low, high, theme.GRID)
    traces = [band, theme.line(opinions, middle, colour=theme.COMPARISON)]
    for party, rows in dots.groupby("party"):
        hover = [
            theme.hover_text(who, f"Estimated opinion: {units.write(estimate)}")
            for who, estimate in zip(said[rows.index], rows["estimate"], strict=True)
        ]
        colour = PARTY_COLOURS.get(str(party), theme.MRP)
        traces.append(
            theme.dots(rows["estimate"], rows["y"], hover, name=str(party), colour=colour)
        )
    figure = theme.figure(traces, xaxis=theme.axis("Opinion", units), yaxis=axis)
    how = (
        "Dots are placed by their area's MRP estimate. The curve, with its 90% band, is what the "
        "joint model expects at each level of true opinion."
    )
    return Exhibit(figure, "Policy against opinion", how, dots.drop(columns="y"))


def _curves(result: Responsiveness, opinions: np.ndarray) -> np.ndarray:
    """`[draw, opinion]`: the expected outcome, averaged over the controls of some of the rows."""
    draws, votes = result.draws[:: len(result.draws) // _CURVE_DRAWS], result.votes
    rows = slice(None, None, len(votes.area) // _CURVE_ROWS or 1) if votes.controls.size else [0]
    others = draws[votes.controls.columns].to_numpy() @ votes.controls.to_numpy()[rows].T
    steps = 10 * (opinions - 0.5) if result.estimates.are_shares else opinions
    linear = draws[["intercept"]].to_numpy() + np.outer(draws["opinion"], steps)
    linear = linear[:, :, None] + others[:, None]
    return np.average(linear if votes.is_continuous else expit(linear), 2, votes.trials[rows])


def rival_slopes(result: Responsiveness, slopes: pd.DataFrame) -> Exhibit:
    """`slopes` is the result's `compare()`."""
    figure = dot_plot(
        slopes.assign(label=slopes["method"].map(METHODS)),
        "label",
        title=result.slope_units.capitalize(),
        units=NUMBER,
        reference=0,
    ).update_layout(height=380)
    how = (
        "Lines are 90% intervals. Only the joint model allows for the estimates' error; noise "
        "flattens the slopes from raw means and from single draws."
    )
    return Exhibit(figure, "The slope, by each method", how, slopes)


def defiance_map(result: Responsiveness, outlines: Outlines, notes: pd.Series | None) -> Exhibit:
    """`notes` say, by area, who voted how."""
    areas = result.areas().set_index(result.estimates.by[0])
    opinion = "Estimated support: " + areas["estimate"].map(text.percent)
    notes = opinion if notes is None else opinion + ". " + notes[areas.index]
    figure = area_map(
        outlines, 1 - areas["congruence"], DEFIANCE, notes=notes, labels=True, height=420
    )
    how = (
        "The expected share of an area's votes that went against its majority. Near 50%, either "
        "its votes were split or its majority is in doubt."
    )
    return Exhibit(figure, "Where policy defied the majority", how, areas.reset_index())
