"""How often 90% intervals cover the truth, on data sets simulated from the model's own prior.

python -m benchmarks.coverage [--datasets 1000] [--families binary ordered unordered]
"""

import argparse
from typing import Any

import pandas as pd

import mrp_core as mrp
from benchmarks.simulation import simulate
from mrp_core.families import FAMILIES


def cover(seed: int, family: Any) -> dict[str, Any]:
    world = simulate(seed, family)
    fit = mrp.fit(world.formula, world.survey, areas=world.areas, family=family, seed=seed)
    table, truth = fit.poststratify(world.population, by="area").table(), world.truth.ravel()
    inside = (table.lower <= truth) & (truth <= table.upper)
    return {"family": family, "covered": inside.mean(), "method": fit.diagnostic.method}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=1000)
    parser.add_argument("--families", nargs="+", default=list(FAMILIES))
    arguments = parser.parse_args()
    for family in arguments.families:
        runs = pd.DataFrame([cover(seed, family) for seed in range(arguments.datasets)])
        covered = f"{runs.covered.mean():.1%} (standard error {runs.covered.sem():.1%})"
        print(f"{family}: {covered}; {runs.method.value_counts().to_dict()}", flush=True)


if __name__ == "__main__":
    main()
