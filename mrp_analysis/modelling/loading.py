"""A saved fit back to a `Fit`. Every version of the file must stay readable here."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.modelling.chain import Chain
from mrp_analysis.modelling.fit import Fit
from mrp_analysis.modelling.saved_margins import Margins
from mrp_analysis.modelling.saving import DRAWS, FORMAT, VERSION
from mrp_core.errors import InputError, listed
from mrp_core.families import FAMILIES
from mrp_core.model.areas import Areas, index_name
from mrp_core.model.columns import Column, Columns, Levels, cross, read_column, series_of
from mrp_core.model.description import Diagnostic, Model, Posterior
from mrp_core.model.formula import Call, Formula, Varying
from mrp_core.model.predictors import Blend, Factor, Predictor
from mrp_core.model.priors import LearnedSd, Prior
from mrp_core.model.terms import Block
from mrp_core.model.ties import Ties
from mrp_data.files.content import open_zip, reading
from mrp_data.files.reading import file_bytes
from mrp_data.meaning.periods import in_periods, order_of

_TABLE = "area table"


def load_fit(path: str | Path, areas: pd.DataFrame | None = None) -> Any:
    """Open a saved `Fit` or `Chain`. It poststratifies to the same numbers as it did.

    `areas` replaces the saved table of area predictors, to reach areas that it lacked.

    >>> data = mrp.load_dataset("cces-2016")
    >>> poll = data.survey.dropna(subset="liberal").sample(1000, random_state=1)
    >>> mrp.fit("liberal ~ pres_vote + (1|state)", poll, areas=data.areas).save("fit.mrp")
    >>> len(mrp.load_fit("fit.mrp").poststratify(data.population, by="state").table())
    50
    """
    name, content = Path(path).name, file_bytes(path)
    foreign = InputError(f"{name} is not a saved fit, as `fit.save` writes.")
    if not content.startswith(b"PK"):
        raise foreign
    with reading(name), open_zip(name, content) as archive:
        saved = json.loads(archive.read("fit.json")) if "fit.json" in archive.namelist() else {}
        if saved.get("format") != FORMAT:
            raise foreign
        if saved["version"] > VERSION:
            raise InputError(
                f"{name} is a saved fit of version {saved['version']}, and this release reads up "
                f"to version {VERSION}. Upgrade mrp-dashboard."
            )
        fits = []
        for number, each in enumerate(saved["fits"]):
            members = (archive.open(f"{number}/{part}.npy") for part in DRAWS)
            fits.append(_fit(each, *(np.load(member, allow_pickle=False) for member in members)))
        if not fits:
            raise foreign
    if areas is not None:
        if not any(fit.areas for fit in fits):
            raise InputError("This model takes nothing from a table of areas; leave out `areas`.")
        fits = [_with_areas(fit, areas) for fit in fits]
    return Chain(tuple(fits)) if len(fits) > 1 else fits[0]


def _fit(saved: Any, parameters: np.ndarray, sds: np.ndarray) -> Fit:
    written = saved["formula"]
    formula = Formula(
        written["text"],
        written["response"],
        tuple(map(tuple, written["fixed"])),
        tuple(Varying(**_frozen(term)) for term in written["varying"]),
        tuple(Call(**_frozen(call)) for call in written["calls"]),
    )
    levels = _levels(saved["levels"])
    margins = [
        (_columns(each["codes"], levels, len(each["respondents"])), np.array(each["respondents"]))
        for each in saved["margins"]
    ]
    cells, categories = Margins(levels, margins), tuple(saved["categories"])
    kind = FAMILIES[saved["family"]["name"]]
    family = kind.with_constants(len(categories) or 1, **saved["family"]["constants"])
    model = Model([_block(term) for term in saved["terms"]], family, cells)
    # Compiled code trusts these sizes.
    if (*parameters.shape, *sds.shape) != (model.size, n := sds.shape[1], len(model.learned), n):
        raise ValueError("its draws are not those of its model")
    if not (n and np.isfinite(parameters).all() and np.isfinite(sds).all()):
        raise ValueError("its draws are not all numbers")
    diverging = saved["diverging"] and np.array(saved["diverging"])
    diagnostic = Diagnostic(**saved["diagnostic"])
    if areas := saved["areas"]:
        frame = _frame(areas["columns"])
        areas = _areas(frame, areas["keys"], frame.columns.drop(areas["keys"]))
    return Fit(
        formula,
        categories,
        cells,
        areas,
        model,
        Posterior(parameters, sds, diagnostic, saved["chains"], saved["mean_only"], diverging),
        **{name: saved[name] for name in ("engine", "seed", "stream")},
        survey_columns=frozenset(levels),
        area_columns=frozenset(saved["area_columns"]),
        standing=saved["standing"] and _frame(saved["standing"]),
    )


def _block(term: Any) -> Block:
    factors = tuple(
        Factor(**each | {"known": frozenset(each["known"])}) for each in term["factors"]
    )
    prior = Prior(
        tuple(sd and LearnedSd(**sd) for sd in term["sds"]),
        ties=term["ties"] and Ties(**{name: np.array(x) for name, x in term["ties"].items()}),
        **_frozen(term["prior"]) | {"by_level": np.array(term["prior"]["by_level"], float)},
    )
    levels = _levels(term["levels"])
    return Block(
        term["name"],
        Blend(factors, tuple(term["weights"])) if term["weights"] else Predictor(factors),
        prior,
        np.empty(0, np.int64),
        _columns(term["codes"], levels, len(prior.by_level)),
        term["first_axis"],
        term["walk"] and order_of(next(iter(levels.values())), term["walk"]["unit"]),
    )


def _areas(frame: pd.DataFrame, key_names: Iterable[str], provided: Iterable[str]) -> Areas:
    keys = {name: read_column(frame, name, _TABLE) for name in key_names}
    if len(cross(keys.values(), len(frame))[1]) < len(frame):
        raise InputError(f"The area table needs one row for each {listed(keys)}.")
    return Areas(frame, keys, {n: series_of(frame, n, _TABLE).to_numpy() for n in provided})


def _with_areas(fit: Fit, frame: pd.DataFrame) -> Fit:
    if (old := fit.areas) is None:
        return fit
    frame = frame.reset_index(drop=frame.index.name not in old.keys.keys() - set(frame))
    indices = {index_name(names): _index(old.frame, frame, names) for names in fit.formula.indices}
    frame = in_periods(frame.assign(**indices), fit.formula, _TABLE)
    areas = _areas(frame, old.keys, old.provided)
    return replace(fit, areas=areas, area_columns=frozenset(frame.columns))


def _index(old: pd.DataFrame, new: pd.DataFrame, names: tuple[str, ...]) -> np.ndarray:
    """New areas take the weights that made the fitted index, which least squares recovers."""
    known = old[[*names, index_name(names)]].dropna().to_numpy(float)
    centres, scales = known[:, :-1].mean(axis=0), known[:, :-1].std(axis=0)
    weights = np.linalg.lstsq((known[:, :-1] - centres) / scales, known[:, -1])[0]
    values = [pd.to_numeric(series_of(new, name, _TABLE), errors="coerce") for name in names]
    return (np.array(values, float).T - centres) / scales @ weights


def _levels(saved: Any) -> dict[str, Levels]:
    return {
        name: Levels(
            name,
            "saved survey",
            _values(each["values"]),
            ranks=each["ranks"] and np.array(each["ranks"]),
            declared=tuple(_values(each["order"])),
        )
        for name, each in saved.items()
    }


def _columns(codes: Any, levels: dict[str, Levels], rows: int) -> Columns:
    columns = {name: Column(np.array(at, np.int64), levels[name]) for name, at in codes.items()}
    for name, each in columns.items():
        if (
            each.codes.shape != (rows,)
            or not np.isin(each.codes, range(len(each.levels.values))).all()
        ):
            raise ValueError(f"the levels of {name!r} do not add up")
    return columns


def _frame(columns: Any) -> pd.DataFrame:
    return pd.DataFrame({name: _values(each) for name, each in columns.items()})


def _values(saved: list[Any]) -> list[Any]:
    return [pd.Timestamp(each["time"]) if isinstance(each, dict) else each for each in saved]


def _frozen(fields: Any) -> Any:
    return {name: tuple(x) if isinstance(x, list) else x for name, x in fields.items()}
