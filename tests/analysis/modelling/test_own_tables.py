"""The library stops where a recipe would, on a user's own DataFrames."""

import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from mrp_core.errors import InputError

FORMULA = "y ~ (1|area) + (1|age)"


@pytest.mark.parametrize("style", ["{}%", "${},000", "−{}"])
def test_numbers_written_as_text_are_not_taken_for_labels(poll, census, style):
    areas = census[["area"]].drop_duplicates().assign(x=list(map(style.format, range(40, 46))))
    with pytest.raises(InputError, match="numbers written as text"):
        mrp.fit(f"{FORMULA} + x", poll, areas=areas)


def test_a_code_among_weights_stops(poll):
    with pytest.raises(InputError, match="'w' of the survey is 9999 in 3"):
        mrp.fit(FORMULA, poll.assign(w=np.where(poll.index < 3, 9999, 1)), weights="w")


def test_rows_of_totals_and_shares_of_areas_are_not_people(poll, census):
    fit = mrp.fit(FORMULA, poll)
    totals = census.groupby("age", as_index=False)["n"].sum().assign(area="Total")
    with pytest.raises(InputError, match="'Total', which no respondent has"):
        fit.poststratify(pd.concat([census, totals]))
    shares = census.assign(n=census["n"] / census.groupby("area")["n"].transform("sum"))
    with pytest.raises(InputError, match="same size in every area"):
        fit.poststratify(shares)
    by_area = fit.poststratify(shares, by="area").means
    assert fit.poststratify(shares, vouched=["area"]).means.item() == pytest.approx(by_area.mean())


def test_a_totals_place_may_be_its_index(poll, census):
    known = pd.DataFrame({"share": [0.3]}, pd.Index(["Virginia"], name="area"))
    fit = mrp.fit(FORMULA, poll)
    plain, met = (
        fit.poststratify(census, by="area", calibrate=each).table().set_index("area")["estimate"]
        for each in (None, known)
    )
    assert met.to_dict() == pytest.approx(plain.to_dict() | {"Virginia": 0.3}, abs=1e-4)


def test_an_area_predictor_named_as_a_cell_variable_is_not_dropped(poll, census):
    areas = census[["area"]].drop_duplicates().assign(age=np.arange(6) + 35.5)
    with pytest.raises(InputError, match="'age' for whole areas"):
        mrp.run_recipe(mrp.Recipe(question="y"), survey=poll, population=census, areas=areas)
