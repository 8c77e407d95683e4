"""Variants, predictors, terms and priors, named for a reader."""

from collections.abc import Iterable

import pandas as pd

from mrp_analysis.analysis import Analysis
from mrp_analysis.trial import Trial
from mrp_analysis.upload import AS_PREPARED, Upload
from mrp_core.model.variants import PARTS, STATE_PREDICTORS, split_variant
from mrp_data.dataset import Dataset
from mrp_ui import text

Prior = float | tuple[float, float]  # an SD's scale, or a coefficient's mean and SD
_PART_TITLES = {name: part.title for name, part in PARTS.items()} | {
    AS_PREPARED: "Your model",
    "paper": "Park, Gelman and Bafumi",
    "complete_pooling": "Complete pooling",
}
_YARDSTICK_TITLES = {"disaggregation": "Raw mean", "national_mean": "National mean"}
_SHORT_TITLES = {"quad": "Four-way", "paired": "Paired", "linear": "Linear", "pres_vote": "Vote"}
_SHORT_TITLES |= {"religious_conservative": "Religious share"}


def predictor_title(name: str, data: Dataset | Upload | None = None) -> str:
    """A data set's description of a vote says whose it is. An upload's own names are kept."""
    described = data.predictors.get(name, name) if data else ""
    if described == name or (described and name == "pres_vote"):
        return described.partition(" (higher")[0].replace(" share of the", "")
    return STATE_PREDICTORS.get(name, name)


def variant_title(variant: str, data: Dataset | Upload | None = None) -> str:
    """`baseline+dpsp` is Baseline + DPSP."""
    parts = split_variant(variant)
    return " + ".join(_PART_TITLES.get(part) or predictor_title(part, data) for part in parts)


def short_title(variant: str) -> str:
    """A variant's title, short enough for an axis."""
    parts = split_variant(variant)
    if set(parts) == {"baseline", "pres_vote", "ideology", "religious_conservative", "dpsp"}:
        return "All four state predictors"
    added = [part for part in parts if part != "baseline"] or parts
    short = _YARDSTICK_TITLES if len(added) == 1 else _SHORT_TITLES
    return " + ".join(short.get(part) or variant_title(part) for part in added)


def predictor_titles(analysis: Analysis) -> dict[str, str]:
    """The numbers that describe its areas. A built-in data set's other columns are results."""
    if isinstance(analysis, Trial):
        data = analysis.target.data
        return {name: predictor_title(name, data) for name in data.predictors}
    areas = analysis.prepared.areas
    return {} if areas is None else {name: name for name in areas.select_dtypes("number")}


def in_words(terms: pd.DataFrame, analysis: Analysis) -> pd.DataFrame:
    """A table of terms, with each named for a reader."""
    titles = predictor_titles(analysis)

    def title(term: str) -> str:
        function, _, inside = term.removesuffix(")").partition("(")
        if function == "sd":
            return f"SD: {title(inside)}"
        if function == "walk":
            return f"Path over {inside.replace(', ', ' by ')}"
        if function == "spatial":
            return f"Neighbours, by {inside}"
        if function in ("pooled", "index"):
            return f"{function.capitalize()}: {text.count(len(inside.split(', ')), 'predictor')}"
        name = text.heading if isinstance(analysis, Trial) else str
        return " × ".join(titles.get(part) or name(part) for part in term.split(":"))

    named = terms["term"].map(title)
    return terms.assign(term=named) if named.nunique() == terms["term"].nunique() else terms


def priors_in_words(priors: Iterable[tuple[str, Prior]]) -> str:
    return "; ".join(
        f"{term} mean {prior[0]:g}, SD {prior[1]:g}"
        if isinstance(prior, tuple)
        else f"{term} scale {prior:g}"
        for term, prior in priors
    )
