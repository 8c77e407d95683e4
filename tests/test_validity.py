"""A quick, seeded part of `benchmarks.validity`: the defaults against known truths."""

import pytest

from benchmarks.validity.real import Polls
from benchmarks.validity.scores import HIGHEST, LOWEST, Case, summarise
from benchmarks.validity.simulated import World

CASES = [
    (World(predictor="useless"), 60, "areas", None),
    (World(predictor="strong"), 40, "areas", None),
    (World(650, 2000, sampling="skewed"), 30, "areas", None),
    (World(answer="polarised", predictor="weak"), 100, "groups", None),
    (World(answer="skewed", predictor="weak"), 30, "areas", None),
    (World(landscape="split"), 30, "areas", None),
    (Polls("cces-2016", "ideology and party", respondents=5000), 12, "groups", None),
    (Polls("cces-2016", "all", population="margins"), 26, "groups", None),
    (Polls("cces2010", "political", "no"), 48, "areas", "shared"),
    (Polls("cces2010", "political", "one"), 48, "areas", "shared"),
    (Polls("cces2010", "non-political", "one"), 42, "areas", "shared"),
]


def rows(run, replicates):
    runs = [run(replicate) for replicate in range(replicates)]
    return summarise(Case(str(run), run, replicates), runs).set_index("level")


@pytest.mark.parametrize(("run", "replicates", "level", "needs"), CASES, ids=str)
def test_intervals_hold_the_truth_nine_times_in_ten(run, replicates, level, needs, request):
    if needs:
        request.getfixturevalue(needs)
    row = rows(run, replicates).loc[level]
    assert row.se < 0.04
    assert LOWEST - row.se < row.coverage < HIGHEST + row.se


@pytest.mark.parametrize("sampling", ["skewed", "oversampled"])
def test_exact_weights_leave_the_nation_unbiased_in_small_areas(sampling):
    assert abs(rows(World(650, 2000, sampling=sampling), 25).bias["nation"]) < 0.01
