"""The study that the paper's claims are judged on: every question, as in docs/results.md."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

import pandas as pd

import mrp_analysis
import mrp_core
import mrp_data
from mrp_analysis.study.checkpoint import Checkpoint
from mrp_analysis.study.claims import CLAIMS, INTERVAL_METRICS, PAPER_SIZE, pairs_for
from mrp_analysis.study.design import StudyOptions, plan_runs, supported_variants
from mrp_analysis.study.results import KEYS
from mrp_analysis.study.runner import Study
from mrp_core.paths import cache_folder
from mrp_data.dataset import Dataset

SAMPLES = 10
_SAMPLES_WITH_INTERVALS = 3
_FILES_KEPT = 12  # a data set has three, and each release has its own


def plan_claims(data: Dataset) -> list[Study]:
    """The baseline on the whole survey, then the variants that claims compare, then intervals.

    Each takes every question's first sample before any second, so stopping early favours none.
    """
    offered = [*supported_variants(data), *(f"baseline+{name}" for name in data.predictors)]

    def study(samples: int, *, intervals: bool) -> list[Study]:
        claims = [claim for claim in CLAIMS if (claim.metric in INTERVAL_METRICS) == intervals]
        variants = [name for claim in claims for pair in pairs_for(claim, offered) for name in pair]
        if not variants:
            return []
        plan = plan_runs(data, None, variants, [min(PAPER_SIZE, len(data.survey))], samples)
        plan.sort(key=lambda run: run.sample)
        return [Study(data, plan, StudyOptions(intervals=intervals))]

    return [
        Study(data, plan_runs(data, None, ["baseline"], [None], 1), StudyOptions()),
        *study(SAMPLES, intervals=False),
        *study(_SAMPLES_WITH_INTERVALS, intervals=True),
    ]


def combined_runs(studies: list[Study]) -> pd.DataFrame:
    """One table, in which a run that was made again with intervals gains only their columns."""
    tables = [study.table() for study in studies if study.finished] or [studies[0].table()]
    return pd.concat(tables).groupby(KEYS, sort=False, as_index=False).first()


def kept_file(study: Study) -> Path | None:
    """Where a study outlasts the server. Nothing that comes from an upload is written to disk."""
    if study.data.is_private:
        return None
    path = cache_folder() / "claims" / f"{study.data.name}-{fingerprint(study)}.jsonl"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        for unused in sorted(path.parent.glob("*.jsonl"), key=os.path.getmtime)[:-_FILES_KEPT]:
            unused.unlink()
    return path if os.access(path, os.W_OK) else None


def fingerprint(study: Study) -> str:
    """A digest of all that decides a study's results: its data, its options and the code."""
    header = Checkpoint(Path(), study.data, study.options).header
    digest = hashlib.sha256(json.dumps([header, study.plan]).encode())
    for package in (mrp_core, mrp_data, mrp_analysis):
        for source in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]
