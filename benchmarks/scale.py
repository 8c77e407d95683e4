"""Time and memory for 3,100 counties, beside a problem a tenth the size.

python -m benchmarks.scale
"""

import resource
import sys
import time
from statistics import median

import mrp_core as mrp
from benchmarks.simulation import simulate


def seconds_for(respondents: int, counties: int, seed: int) -> float:
    world = simulate(
        seed, respondents=respondents, areas=counties, levels=(2, 4, 6, 5), group_sd=0.3
    )
    started = time.perf_counter()
    fit = mrp.fit(world.formula, world.survey, areas=world.areas)
    table = fit.poststratify(world.population, by="area").table()
    seconds = time.perf_counter() - started
    covered = ((table.lower <= world.truth[:, 0]) & (world.truth[:, 0] <= table.upper)).mean()
    print(
        f"{respondents:,} respondents, {len(world.population):,} cells: {seconds:.2f} s,", end=" "
    )
    print(f"{covered:.0%} of counties covered. {fit.diagnostic.verdict}")
    return seconds


def main() -> None:
    sizes = (50_000, 313), (500_000, 3125)
    _warm_up, *runs = ([seconds_for(*size, seed) for size in sizes] for seed in range(6))
    small, large = map(median, zip(*runs, strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"Medians of five surveys: {small:.2f} s and {large:.2f} s")
    print(f"Ten times the size takes {large / small:.1f} times as long; peak {gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
