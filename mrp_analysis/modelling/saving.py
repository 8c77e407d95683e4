"""A fit to a zip of `fit.json` and its draws. docs/saved-fits.md describes every field."""

import io
import json
import zipfile
from collections.abc import Sequence
from datetime import datetime
from itertools import product
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.modelling.saved_margins import margins_of
from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_core.model.columns import Columns, Levels
from mrp_core.model.labels import label_of
from mrp_core.model.terms import Block
from mrp_data.files.limits import check_limit
from mrp_data.files.writing import write_files
from mrp_data.meaning.words import is_place

FORMAT, VERSION = "mrp-fit", 1
DRAWS = ("parameters", "sds")


def save_fits(fits: Sequence[SurveyFit], path: str | Path) -> None:
    content = io.BytesIO()
    saved = {"format": FORMAT, "version": VERSION, "fits": list(map(_describe, fits))}
    with zipfile.ZipFile(content, "w") as archive:
        text = json.dumps(saved, default=lambda array: array.tolist())
        archive.writestr(zipfile.ZipInfo("fit.json"), text, zipfile.ZIP_DEFLATED)
        for (number, each), name in product(enumerate(fits), DRAWS):
            with archive.open(f"{number}/{name}.npy", "w", force_zip64=True) as member:
                np.save(member, getattr(each.posterior, name), allow_pickle=False)
        unpacked = sum(member.file_size for member in archive.infolist())
    check_limit(Path(path).name, unpacked / 1e6, "megabytes unpacked")
    write_files({path: content.getvalue()})


def _describe(fit: SurveyFit) -> dict[str, Any]:
    formula, posterior, (levels, margins) = fit.formula, fit.posterior, margins_of(fit)
    return {
        "formula": _fields(formula, "text response fixed")
        | {
            "varying": [_fields(term, "groups slope") for term in formula.varying],
            "calls": [_fields(call, "name columns labels") for call in formula.calls],
        },
        "family": {"name": fit.family, "constants": fit.model.family.constants()},
        "levels": {name: _levels(each) for name, each in levels.items()},
        "margins": [{"codes": _codes(table), "respondents": n} for table, n in margins],
        "areas": fit.areas and {"keys": list(fit.areas.keys), "columns": _area_table(fit)},
        "area_columns": sorted(fit.area_columns & levels.keys()),
        "standing": _standing(fit),
        "terms": [_term(block) for block in fit.model.blocks],
        "diagnostic": _fields(
            posterior.diagnostic, "method effective_draws rhat divergences repair note"
        ),
        **_fields(posterior, "chains mean_only diverging"),
        **_fields(fit, "categories engine seed stream"),
    }


def _term(block: Block) -> dict[str, Any]:
    prior, factors = block.prior, block.predictor.factors
    return {
        **_fields(block, "name first_axis"),
        "factors": [
            _fields(factor, "column centre scale level") | {"known": sorted(factor.known)}
            for factor in factors
        ],
        "weights": getattr(block.predictor, "weights", None),
        "levels": {name: _levels(column.levels) for name, column in block.levels.items()},
        "codes": _codes(block.levels),
        "walk": block.path and _fields(block.path, "unit"),
        "sds": [sd and _fields(sd, "name scale degrees dimensions") for sd in prior.learned],
        "ties": prior.ties and _fields(prior.ties, "own pairs strengths"),
        "prior": _fields(prior, "by_axis by_level unsampled mean"),
    }


def _area_table(fit: SurveyFit) -> dict[str, list[Any]]:
    assert fit.areas
    keys = {name: column.values() for name, column in fit.areas.keys.items()}
    return {name: list(map(_plain, each)) for name, each in (keys | fit.areas.provided).items()}


def _standing(fit: SurveyFit) -> dict[str, list[Any]] | None:
    """Without the candidates' names, or whatever else the table had."""
    if (table := fit.standing) is None:
        return None
    kept = (name for name in table if name in ("category", *fit.cells.columns) or is_place(name))
    return {name: list(map(_plain, table[name])) for name in kept}


def _levels(levels: Levels) -> dict[str, Any]:
    return {
        "values": list(map(_plain, levels.values)),
        "order": list(map(_plain, levels.declared)),
        "ranks": levels.ranks,
    }


def _codes(columns: Columns) -> dict[str, np.ndarray]:
    return {name: column.codes for name, column in columns.items()}


def _fields(source: object, names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names.split()}


def _plain(value: Any) -> Any:
    """A level for JSON. Levels are matched by label, so a label can stand for any other type."""
    if pd.isna(value):
        return None
    if isinstance(value, datetime | np.datetime64):
        return {"time": pd.Timestamp(value).isoformat()}
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, int | float) and isfinite(value) else label_of(value)
