"""The table that a study produces, and opening one that was saved."""

import io
from collections.abc import Sequence

import pandas as pd

from mrp_analysis.study.checkpoint import Row
from mrp_analysis.study.design import Run, StudyOptions
from mrp_core.errors import InputError, listed
from mrp_data.dataset import Dataset
from mrp_data.files.content import reading
from mrp_data.files.reading import open_table

FORMAT = 1
KEYS = list(Run._fields)
METRICS = ["mean_error", "median_error", "correlation", "congruence", "shrinkage"]
METRICS += ["true_sd", "estimate_sd", "incongruence"]
TEXT = ["question", "variant", "status", "problem", "topic", "dataset", "engine"]
GROUP_ERROR = "error: "


def results_table(rows: Sequence[Row], data: Dataset, options: StudyOptions) -> pd.DataFrame:
    first = [*KEYS, *METRICS, "status", "problem"]
    others = sorted({column for row in rows for column in row} - {*first})
    runs = pd.DataFrame(rows, columns=[*first, *others])
    return runs.assign(
        topic=runs["question"].map({name: asked.topic for name, asked in data.questions.items()}),
        dataset=data.name,
        seed=options.seed,
        engine=options.engine,
        format=FORMAT,
    )


def open_saved(name: str, content: bytes) -> pd.DataFrame:
    """A saved study, with its columns' types restored, or an InputError that names the fault."""
    if name.lower().endswith(".json"):
        with reading(name):
            table = pd.read_json(io.BytesIO(content), dtype=False, precise_float=True)
    else:
        table = open_table(name, content).to_frame()
    missing = [column for column in [*KEYS, *METRICS, *TEXT, "format"] if column not in table]
    if missing:
        raise InputError(f"{name} is not a saved study: it has no column {listed(missing)}.")
    runs = pd.DataFrame(
        {
            column: values.astype("str").fillna("") if column in TEXT else _numbers(values, name)
            for column, values in table.items()
        }
    )
    if runs.empty:
        raise InputError(f"{name} has no runs.")
    if (runs["format"] > FORMAT).any():
        raise InputError(f"{name} was saved by a later release: upgrade to open it.")
    for column in ("size", "sample"):
        if not runs[column].between(1, 1e9).all():
            raise InputError(f"{name} has a blank or impossible value in column {column!r}.")
    if runs.duplicated(KEYS).any():
        repeated = runs.loc[runs.duplicated(KEYS), KEYS].iloc[0]
        raise InputError(f"{name} has the run {listed(repeated)} more than once.")
    return runs.astype({"size": int, "sample": int})


def _numbers(values: pd.Series, name: str) -> pd.Series:
    numbers = pd.to_numeric(values.astype(object), errors="coerce").astype(float)
    wrong = values[values.notna() & ~(numbers.abs() < float("inf"))]
    if len(wrong):
        raise InputError(
            f"{name} has {listed(wrong[:1])} in column {listed([values.name])}, not a number."
        )
    return numbers


def succeeded(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["status"] == "ok"]


def describe_problems(runs: pd.DataFrame) -> str:
    """One sentence that counts the runs, and those with no result."""
    counts = runs["status"].value_counts()
    sentence = f"{len(runs):,} runs; {counts.get('failed', 0):,} failed"
    if "unsupported" in counts:
        example = runs.loc[runs["status"] == "unsupported", "problem"].iloc[0]
        return f"{sentence}; {counts['unsupported']:,} could not be run, such as: {example}"
    return f"{sentence}."
