import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from mrp_analysis.preparation.prepare import prepare
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError
from mrp_data.files.table import Table
from mrp_data.matching.assembly import read_population
from mrp_data.matching.margins import COUNT
from mrp_data.matching.raking import rake

DEMOGRAPHICS = ["sex", "race", "age", "education"]


@pytest.fixture(scope="module")
def people():
    survey = mrp.load_dataset("cces-2016").survey
    return survey[["state", *DEMOGRAPHICS, "party", "born_again"]].dropna()


def margins_of(people, *variables):
    counts = {
        v: people.groupby(["state", v]).size().rename_axis(["state", "level"]) for v in variables
    }
    return pd.concat(counts, names=["variable"]).reset_index(name="n")


def raked(people, cells, margins, variables):
    cells = None if cells is None else Table.from_frame(cells, "cells")
    population = read_population(cells, [Table.from_frame(margins, "margins")])
    terms = " + ".join(f"(1|{name})" for name in ["state", *variables])
    survey = Table.from_frame(people.sample(4000, random_state=1), "poll")
    return prepare(survey, population, Recipe(formula=f"born_again ~ {terms}")).population


def sums(cells, by):
    return cells.astype(dict.fromkeys(by, str)).groupby(by)[COUNT].sum()


def test_raking_meets_the_margins_and_keeps_the_odds_ratio():
    rows, columns = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    counts = rake(
        np.array([4, 1, 1, 4]), [(rows, np.array([50, 50])), (columns, np.array([50, 50]))]
    )
    np.testing.assert_allclose(counts, [40, 10, 10, 40])
    a, b, c, d = rake(counts, [(rows, np.array([30, 70])), (columns, np.array([60, 40]))])
    np.testing.assert_allclose([a + b, a + c, a * d / b / c], [30, 60, 16], rtol=1e-6)


def test_an_added_variable_recovers_a_known_joint_table(people):
    truth = people.assign(**{COUNT: 1})
    cells = people.groupby(["state", *DEMOGRAPHICS]).size().reset_index(name="n")
    result = raked(people, cells, margins_of(people, "party"), [*DEMOGRAPHICS, "party"])
    for by in (["state", *DEMOGRAPHICS], ["state", "party"]):
        assert sums(result, by).sub(sums(truth, by), fill_value=0).abs().max() < 1e-3

    def mix(table):
        counts = sums(table, ["race", "party"]).unstack()
        return counts.div(counts.sum(axis=1), axis=0)

    # Splitting every cell by its state's margins would give each race much the same mix.
    assert np.ptp(mix(truth)["Democrat"]) > 0.3
    assert (mix(result) - mix(truth)).abs().to_numpy().max() < 0.05


def test_margins_alone_become_cells(people):
    variables = ["race", "age", "party"]
    result = raked(people, None, margins_of(people, *variables), variables)
    truth = people.assign(**{COUNT: 1})
    for variable in variables:
        by = ["state", variable]
        assert sums(result, by).sub(sums(truth, by), fill_value=0).abs().max() < 1e-3
    by = ["race", "party"]
    assert (sums(result, by) - sums(truth, by)).abs().sum() / 2 < 0.02 * len(people)


def test_margins_may_have_a_column_for_each_variable_and_be_shares(people):
    cells = people.groupby(["state", "race"]).size().reset_index(name="n")
    shares = people.groupby("state")["party"].value_counts(normalize=True).reset_index(name="share")
    expected = raked(people, cells, margins_of(people, "party"), ["race", "party"])
    np.testing.assert_allclose(
        raked(people, cells, shares, ["race", "party"])[COUNT], expected[COUNT]
    )


def test_margins_that_cannot_be_right_are_named(people):
    margins = margins_of(people, "race", "age")
    with pytest.raises(InputError, match="must count the same people"):
        raked(people, None, margins[margins["level"] != "White"], ["race", "age"])
    cells = people.groupby(["state", "sex"]).size().reset_index(name="n")
    with pytest.raises(InputError, match="no margins of 'age' for 'WY'"):
        raked(people, cells, margins[margins["state"] != "WY"], ["race"])
