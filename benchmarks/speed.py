"""The fast engine beside nutpie and lme4, in one run on the same samples.

    python -m benchmarks.speed [--quick]

Our time runs from a DataFrame to the table of state estimates, warm, on the full grid of cells.
The others' times are for fitting alone, on cells, with compilation left out.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import mrp_core as mrp
from benchmarks.lme4 import time_lme4
from mrp_core.engines import pymc
from mrp_core.model.variants import variant_formula

GRID = ["state", "sex", "race", "age", "education"]
QUESTIONS = ["ban.gaymarr", "iraq.timetable.yes", "mil.terrcamp"]


class Case(NamedTuple):
    variant: str
    size: int | None
    questions: list[str] = QUESTIONS
    mean_only: bool = False
    family: Any = "binary"


CASES = {
    "baseline": Case("baseline+pres_vote", 1000),
    "whole survey": Case("baseline+pres_vote", None, QUESTIONS[:1]),
    "quad": Case("quad+state_race+pres_vote", 1000),
    "state_all": Case("state_all+pres_vote", 1000),
    "mean only": Case("baseline+pres_vote", 1000, mean_only=True),
    "1% say yes": Case("baseline+pres_vote", 1000, ["m.lwv"]),
    "ordered, 7": Case("baseline+pres_vote", 1000, ["party_scale"], family="ordered"),
    "ordered probit, 7": Case("baseline+pres_vote", 1000, ["party_scale"], family="ordered_probit"),
    "unordered, 4": Case(
        "baseline+pres_vote", 1000, ["religion_important_scale"], family="unordered"
    ),
}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def measure(case: Case, question: str, seed: int, with_nuts: bool) -> dict[str, float]:
    data = mrp.load_dataset("lax-phillips" if case.family == "binary" else "cces-2016")
    formula = variant_formula(case.variant, data, question)
    survey = data.survey.dropna(subset=question)
    survey = survey.sample(case.size, random_state=seed) if case.size else survey
    # Every cell of the grid gets a count, so that none can be skipped as empty.
    grid = (data.population.groupby(GRID, observed=False)["n"].sum() + 0.5).reset_index()

    def ours(seed: int) -> mrp.Fit:
        options = {"family": case.family, "mean_only": case.mean_only, "seed": seed}
        fit = mrp.fit(formula, survey, areas=data.areas, **options)
        fit.poststratify(grid, count="n", by="state").table()
        return fit

    runs = [timed(partial(ours, seed)) for seed in range(41)][10:]  # the first ten warm up
    model = runs[0][1].model
    row = {"ours_ms": 1000 * median(seconds for seconds, _ in runs)}
    if not case.mean_only:
        effective = median(fit.diagnostic.effective_draws for _, fit in runs)
        row["ours_draws_per_s"] = 1000 * effective / row["ours_ms"]
    if case.family == "binary":
        row["lme4_ms"] = 1000 * time_lme4([(formula, survey, data.areas)], repeats=5)[0]
    if with_nuts and not case.mean_only:
        seconds, effective = time_nuts(model, seed)
        row |= {"nutpie_ms": 1000 * seconds, "nutpie_draws_per_s": effective / seconds}
    return row


def time_nuts(model: Any, seed: int) -> tuple[float, float]:
    """Seconds of sampling, and the effective draws of the worst parameter."""
    compiled = pymc.compile_quietly(model)
    import nutpie
    from arviz_stats.base import array_stats

    from mrp_core.engines.pymc_model import read_draws

    settings = {"draws": 1000, "chains": 4, "cores": 2, "target_accept": 0.95, "seed": seed}
    seconds, trace = timed(lambda: nutpie.sample(compiled, progress_bar=False, **settings))
    return seconds, float(array_stats.ess(np.concatenate(read_draws(model, trace))).min())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave nutpie out")
    with_nuts = not parser.parse_args().quick
    rows = [
        {"case": name} | measure(case, question, seed, with_nuts)
        for name, case in CASES.items()
        for seed, question in enumerate(case.questions, start=11)
    ]
    table = pd.DataFrame(rows).groupby("case", sort=False).mean()
    for other in ("nutpie", "lme4")[not with_nuts :]:
        table[f"times_{other}"] = table[f"{other}_ms"] / table["ours_ms"]
    print(table.round(1).to_string(na_rep=""))


if __name__ == "__main__":
    main()
