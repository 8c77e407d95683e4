"""The fast engine, with its defaults, against NUTS with 20,000 effective draws of every estimate.

    python -m benchmarks.agreement [--references FOLDER] [--cases 0 5 40]

The references take about half an hour on two cores; with a folder they are kept for next time.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

import mrp_core as mrp
from mrp_core.engines import pymc
from mrp_core.model.formula import parse_formula
from mrp_core.model.variants import variant_formula

EFFECTIVE_DRAWS = 20_000


class Case(NamedTuple):
    dataset: str
    question: str
    variant: str
    size: int | None
    family: Any = "binary"


LAX, CCES = "lax-phillips", "cces-2016"
CASES = [
    Case(LAX, "iraq.mistake", "baseline", 200),
    Case(LAX, "m.cca", "baseline", 1000),
    Case(LAX, "m.naral", "baseline+dpsp", 500),
    Case(LAX, "m.vfw", "baseline+pres_vote", 200),
    Case(LAX, "m.r2l", "baseline+religious_conservative", 2000),
    Case(LAX, "ban.gaymarr", "baseline+ideology", 5000),
    Case(LAX, "sen1.approve", "baseline+pres_vote", 2000),
    Case(LAX, "m.aarp", "linear+dpsp", 1000),
    Case(LAX, "cafta", "income", 1000),
    Case(LAX, "m.sierra", "income+linear+pres_vote", 500),
    Case(LAX, "ss.priv", "paired", 1000),
    Case(LAX, "m.pta", "paired+region+pres_vote", 1000),
    Case(LAX, "aff.act", "quad", 500),
    Case(LAX, "hou.rvote", "quad+state_race+pres_vote", 1000),
    Case(LAX, "imm.enforce", "state_race", 2000),
    Case(LAX, "fox.biased", "state_all+pres_vote", 1000),
    Case(LAX, "mil.none", "state_all", 500),
    Case(LAX, "state.econ.pastyear.better", "region+dpsp", 1000),
    Case(LAX, "nat.econ.pastyear.better", "party+pres_vote", 1000),
    Case(LAX, "fiscal1.borrow", "race_only+region", 200),
    Case(LAX, "m.amleg", "race_only+dpsp", None),
    Case(LAX, "sen2.approve", "no_demographics", None),
    Case(LAX, "capgain.cut", "baseline+pres_vote+ideology+religious_conservative+dpsp", 500),
    Case(LAX, "env.over.jobs", "recommended", 1000),
    Case(CCES, "trump_vote", "party+pres_vote", 1000),
    Case(CCES, "trump_vote", "recommended+party", 200),
    Case(CCES, "democrat", "baseline", 200),
    Case(CCES, "republican", "baseline+pres_vote", 500),
    Case(CCES, "liberal", "religion+dpsp", 1000),
    Case(CCES, "attends_weekly", "religion+religious_conservative", 2000),
    Case(CCES, "conservative", "income+linear", 1000),
    Case(CCES, "born_again", "region+religious_conservative", 1000),
    Case(CCES, "prays_daily", "paired+ideology", 500),
    Case(CCES, "white_advantage", "quad+state_race+pres_vote", 1000),
    Case(CCES, "fears_races", "state_all+pres_vote", 1000),
    Case(CCES, "racism_rare", "state_all", 2000),
    Case(CCES, "angry_racism", "state_race+dpsp", 200),
    Case(CCES, "religion_important", "no_demographics+region", 500),
    Case(CCES, "born_again", "race_only", None),
    Case(CCES, "liberal", "recommended", 5000),
    Case(CCES, "party_scale", "baseline+pres_vote", 1000, "ordered"),
    Case(CCES, "attendance_scale", "baseline+religious_conservative", 200, "ordered_probit"),
    Case(CCES, "angry_racism_scale", "region", 500, "ordered"),
    Case(CCES, "religion_important_scale", "baseline+pres_vote", 1000, "unordered"),
    Case(CCES, "angry_racism_scale", "baseline", 200, "unordered"),
    Case(CCES, "fears_races_scale", "race_only+dpsp", 500, "unordered"),
    Case(CCES, "trump_vote", "baseline+pres_vote", None),
    Case(LAX, "m.r2l", "baseline+dpsp", None),
]


def compare(case: Case, seed: int, folder: Path) -> dict[str, Any]:
    data = mrp.load_dataset(case.dataset)
    formula = variant_formula(case.variant, data, case.question)
    used = [name for name in parse_formula(formula).columns if name in data.survey]
    survey = data.survey.dropna(subset=[case.question, *used])
    survey = survey.sample(case.size, random_state=seed) if case.size else survey

    fit = mrp.fit(formula, survey, areas=data.areas, family=case.family, seed=seed)
    population = data.population.dropna(subset=used)
    saved, draws = folder / f"{'_'.join(map(str, case))}.csv", 28_000
    while not saved.exists():
        posterior = pymc.sample(fit.model, seed, lambda *_: None, draws, target_accept=0.95)
        estimates = replace(fit, posterior=posterior).poststratify(population, by="state")
        by_chain = estimates.values.reshape(estimates.means.size, posterior.chains, -1)
        effective = array_stats.ess(by_chain).min()
        if effective >= EFFECTIVE_DRAWS:
            estimates.table().assign(effective=effective).to_csv(saved)
        draws = int(1.3 * by_chain[0].size * EFFECTIVE_DRAWS / effective)
    nuts, fast = pd.read_csv(saved), fit.poststratify(population, by="state").table()
    widths = np.abs((fast.upper - fast.lower) / (nuts.upper - nuts.lower) - 1)
    return case._asdict() | {
        "method": fit.diagnostic.method,
        "effective": fit.diagnostic.effective_draws,
        "mean_gap": (np.abs(fast.estimate - nuts.estimate) / nuts.sd).max(),
        "width_mean": widths.mean(),
        "width_worst": widths.max(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--references", type=Path)
    parser.add_argument("--cases", type=int, nargs="+", default=range(len(CASES)))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.references or Path(scratch)
        folder.mkdir(exist_ok=True)
        rows = [compare(CASES[number], 100 + number, folder) for number in options.cases]
    table = pd.DataFrame(rows)
    table["agrees"] = table.eval("mean_gap <= 0.2 and width_mean <= 0.05 and width_worst <= 0.2")
    print(table.round(3).to_string())
    print(table.groupby("family")[["mean_gap", "width_mean", "width_worst"]].max().round(3))
    print(f"{table.agrees.sum()} of {len(table)} cases agree")


if __name__ == "__main__":
    main()
