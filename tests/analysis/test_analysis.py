import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mrp_core as mrp
from mrp_core.errors import InputError

FORMULA = "y ~ (1|area) + (1|age) + (1|sex)"


def run(poll, census, *, areas=None, totals=None, **choices):
    recipe = mrp.Recipe.checked({"formula": FORMULA, "area": "area"} | choices)
    return mrp.run_recipe(recipe, survey=poll, population=census, areas=areas, totals=totals)


def by_area(analysis, column="estimate"):
    return analysis.table().astype({"area": str}).set_index("area")[column]


def test_it_is_the_plain_fit_and_awkward_labels_stay_apart(poll, census, tmp_path):
    for name, frame in {"poll": poll, "census": census}.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    analysis = run(tmp_path / "poll.csv", tmp_path / "census.csv")
    plain = mrp.fit(FORMULA, poll).poststratify(census, count="n", by="area").table()
    estimates = by_area(analysis)
    np.testing.assert_allclose(estimates[plain["area"]], plain["estimate"], atol=0.004)
    np.testing.assert_allclose(
        estimates[["Virginia", "West Virginia", "NA"]], [0.2, 0.8, 0.5], atol=0.07
    )
    assert by_area(analysis, "respondents").to_dict() == poll["area"].value_counts().to_dict()
    assert by_area(analysis, "raw").to_dict() == pytest.approx(
        poll.groupby("area")["y"].mean().to_dict()
    )


def test_columns_q1_and_q2_are_not_confused(poll, census):
    poll = poll.assign(Q1=poll["y"], Q2=1 - poll["y"], Q10=1)
    first, second = (by_area(run(poll, census, formula=f"{q} ~ (1|area)")) for q in ("Q1", "q2"))
    assert first["Virginia"] < 0.3 < 0.7 < second["Virginia"]


def test_a_survey_may_lack_a_middle_age_band(poll, census):
    poll = poll[poll["age"] != "35-64"].assign(y=lambda p: (p["age"] == "65+") * p["y"])
    matches = {"age": {"estimate": ["35-64"]}}
    ages = run(poll, census, by=["age"], matches=matches).table().set_index("age")
    assert ages["respondents"]["35-64"] == 0
    assert ages["estimate"]["18-34"] < 0.03 < 0.4 < ages["estimate"]["65+"]
    assert ages["sd"].idxmax() == "35-64"


def test_two_areas_with_no_respondents_are_estimated_and_their_difference_is_uncertain(
    poll, census
):
    analysis = run(poll[~poll["area"].isin(["None", "NA"])], census)
    assert by_area(analysis, "respondents")["NA"] == 0
    assert np.isnan(by_area(analysis, "raw")["NA"])
    assert by_area(analysis, "sd")["NA"] > 4 * by_area(analysis, "sd")["Québec"]
    gap = analysis.estimates.difference("None", "NA").iloc[0]
    assert gap["lower"] < -0.2 < 0.2 < gap["upper"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda c: c[c["area"] != "Virginia"], "'area' has 'Virginia' in .* of its rows"),
        (lambda c: c[c["age"] != "35-64"], "'age' has '35-64'"),
        (lambda c: c.drop(columns="sex"), "has no variable 'sex'"),
        (lambda c: c.assign(n=c["n"] * (c["area"] != "NA")), "counts of 'NA' sum to zero"),
        (
            lambda c: c.assign(n=c["n"].mask(c.index == 3, -4)),
            r"negative \(-4\) .* '35-64', 'Male'",
        ),
        (lambda c: c.assign(n=c["n"].mask(c.index == 3)), "blank in the row for 'Virginia'"),
        (lambda c: c.assign(sex=c["sex"].mask(c.index == 3)), "no value of 'sex' for 'Virginia'"),
    ],
)
def test_a_fault_in_the_population_is_named(poll, census, change, cause):
    with pytest.raises(InputError, match=cause):
        run(poll, change(census))


def test_area_predictors_are_joined_by_label_and_a_missing_one_is_named(poll, census):
    areas = pd.DataFrame({"Name": census["area"].unique(), "x": [-2, 2, 0, 0.1, 0, -0.1]})
    choices = {"formula": "y ~ x + (1|area)"}
    shuffled = areas.assign(Name=areas["Name"].str.upper())[::-1]
    slope = run(poll, census, areas=shuffled, **choices).fits[0].coefficients().set_index("term")
    assert slope["estimate"]["x"] == pytest.approx(np.log(4) / 2, abs=0.15)
    with pytest.raises(InputError, match="'about 2', which is not a number"):
        run(poll, census, areas=areas.assign(x=[-2, "about 2", 0, 0, 0, 0]), **choices)
    for faulty in (areas[:-1], areas.assign(x=areas["x"][:-1])):
        with pytest.raises(InputError, match="no value of 'x' for 'Québec'"):
            run(poll, census, areas=faulty, **choices)


@pytest.mark.parametrize(
    "change",
    [
        lambda c: pd.concat([c.assign(n=c["n"] - 7), c.assign(n=7)]),
        lambda c: pd.concat([c, pd.DataFrame([{"area": "Total", "n": c["n"].sum()}])]),
        lambda c: pd.concat([c, pd.DataFrame([{"area": "Australia", "n": c["n"].sum()}])]),
        lambda c: pd.concat([c, c.assign(sex="Total")]),
        lambda c: pd.concat(
            [c, c.groupby(["area", "sex"], as_index=False)["n"].sum().assign(age="All ages")]
        ),
        lambda c: pd.concat([c, c.groupby("area", as_index=False)["n"].sum()]),
        lambda c: c[::-1].rename(columns=str.upper),
    ],
)
def test_repeated_cells_total_rows_and_order_change_nothing(poll, census, change):
    pd.testing.assert_frame_equal(run(poll, change(census)).table(), run(poll, census).table())


def test_every_row_left_out_has_a_reason_and_unused_blanks_cost_none(poll, census):
    poll = poll.assign(
        y=poll["y"].map({1: "For", 0: "Against"}),
        age=np.resize([20, 40, 70], len(poll)),
        w=1.0,
        unused=None,
    )
    poll.loc[0:1, "y"], poll.loc[2:4, "y"], poll.loc[4:7, "sex"] = None, "Unsure", None
    poll.loc[8, "age"], poll.loc[9:10, "w"] = 16, 0
    question = {"yes": ["for"], "leave_out": ["Unsure"]}
    prepared = run(poll, census, question=question, weights="w").prepared
    assert prepared.left_out == {
        "y is blank": 2,
        "y is 'Unsure'": 3,
        "sex is blank": 3,
        "age is outside the population's range": 1,
        "w is zero": 2,
    }
    assert len(prepared.survey) == len(poll) - 11
    only_area = run(poll, census, question=question, formula="y ~ (1|area)", by=["area"])
    assert len(only_area.prepared.survey) == len(poll) - 5


def test_weights_give_the_direct_estimate_and_move_the_model_only_if_asked(poll, census):
    poll = poll.assign(w=np.where(poll["y"] == 1, 3.0, 1.0) * (poll.index % 50 > 0))
    direct, modelled = (
        run(poll, census, weights="w", weights_in_model=use) for use in (False, True)
    )
    expected = (poll["y"] * poll["w"]).groupby(poll["area"]).sum() / poll.groupby("area")["w"].sum()
    assert by_area(direct, "weighted").to_dict() == pytest.approx(expected.to_dict())
    pd.testing.assert_series_equal(by_area(direct), by_area(run(poll, census)))
    np.testing.assert_allclose(by_area(modelled)[expected.index], expected, atol=0.04)
    with pytest.raises(InputError, match="negative weight"):
        run(poll.assign(w=-1), census, weights="w")


def test_rows_of_counts_give_what_respondents_do(poll, census):
    counts = poll.groupby(["area", "age", "sex"], as_index=False)["y"].agg(y="sum", asked="size")
    from_counts = run(counts, census, question={"trials": "asked"}).table()
    pd.testing.assert_frame_equal(
        from_counts, run(poll, census).table(), atol=0.004, check_dtype=False
    )
    with pytest.raises(InputError, match="out of 1 in 'asked'"):
        run(counts.assign(asked=1), census, question={"trials": "asked"})


def test_calibration_meets_known_totals_in_every_draw(poll, census):
    np.testing.assert_allclose(run(poll, census, total=0.3, by=[]).draws(), 0.3, atol=1e-4)
    totals = pd.DataFrame({"place": ["virginia", "Québec"], "result": [35, 60]})
    draws = run(poll, census, totals=totals).draws()
    np.testing.assert_allclose(draws[["Virginia", "Québec"]] - [0.35, 0.6], 0, atol=1e-4)
    assert draws["NA"].std() > 0.01


@pytest.mark.parametrize("question", [{}, {"order": ["Low", "Middle", "High"]}])
def test_more_than_two_answers(poll, census, question):
    poll["y"] = np.array(["Low", "Middle", "High"])[poll["y"] + poll.index % 2]
    analysis = run(poll, census, question=question)
    assert analysis.fits[0].family == ("ordered" if question else "unordered")
    table = analysis.table().astype({"area": str, "category": str}).set_index(["area", "category"])
    raw = poll.groupby("area")["y"].value_counts(normalize=True)
    np.testing.assert_allclose(table["raw"][raw.index], raw)
    np.testing.assert_allclose(table["estimate"][raw.index], raw, atol=0.07)


@pytest.mark.parametrize(
    ("answers", "question", "cause"),
    [
        ([0, 1, 99], {}, "Say which count as yes"),
        ([1, 2, 3, 99], {"family": "ordered"}, "'99', which may be a code for no answer"),
        ([1, 2, -9], {"yes": [1]}, "'-9', which may be a code"),
        (["a", "b", "c"], {"family": "ordered"}, "give the order"),
        (["For", "Against", "Against"], {"yes": ["For", "Four"]}, "no answer 'Four'"),
        (["For", "Against", "Both"], {"yes": ["For"], "no": ["Against"]}, "has the answer 'Both'"),
    ],
)
def test_answers_are_never_guessed(poll, census, answers, question, cause):
    with pytest.raises(InputError, match=cause):
        run(poll.assign(y=np.resize(answers, len(poll))), census, question=question)


@pytest.mark.parametrize(
    ("answers", "question"),
    [
        (["Favor", "Oppose", "Refused"], {"yes": ["Favor"]}),
        (["Support", "Oppose", "Don't know"], {}),
        (["Approve", "Disapprove", "Weiß nicht"], {}),
        (["Y", "N", "NA"], {}),
        (["1. Yes", "2. No", "-8. Don't know"], {}),
        (["Favor", "Oppose", "[DO NOT READ] Refused"], {}),
        (["Favor", "Oppose", "(Don't know)"], {}),
        (["Favor", "Oppose", "Not Sure / Don't Recall"], {}),
    ],
)
def test_non_answers_are_left_out_and_yes_is_the_plain_one(poll, census, answers, question):
    poll["y"] = np.resize(np.repeat(answers, [5, 3, 2]), len(poll))
    assert run(poll, census, question=question, by=[]).table()["raw"].item() == 0.625


@pytest.mark.parametrize("question", [{}, {"yes": [1]}])
def test_labelled_codes_of_0_and_1_are_yes_or_no(poll, census, tmp_path, question):
    import pyreadstat

    labels = {"y": {0: "Stay", 1: "Leave"}}
    pyreadstat.write_sav(poll, path := tmp_path / "poll.sav", variable_value_labels=labels)
    analysis = run(path, census, question=question)
    assert analysis.recipe.question.yes == ("Leave",)
    assert by_area(analysis)["Virginia"] < 0.3


@pytest.mark.parametrize(("among", "share"), [("adults", 0.3), ("voters", 0.5), ("two_party", 0.6)])
def test_the_chain_gives_each_denominator(poll, census, among, share):
    """Of ten adults six vote, five of them for a major party, and three for A."""
    poll["voted"] = np.resize(["Yes"] * 6 + ["No"] * 4, len(poll))
    poll["y"] = np.resize([*"AAABBC", "A", "A", None, None], len(poll))
    chain = {"turnout": {"column": "voted"}, "major": {"yes": ["A", "B"]}, "among": among}
    everyone = run(poll, census, question={"yes": ["A"]}, chain=chain, by=[]).table().iloc[0]
    assert everyone["raw"] == pytest.approx(share)
    assert everyone["estimate"] == pytest.approx(share, abs=0.015)


def test_the_default_model_takes_what_both_tables_have(poll, census):
    areas = pd.DataFrame({"area": census["area"].unique(), "x": range(6), "zone": list("aabbcc")})
    poll = poll.drop(columns="age").rename(columns={"sex": "Gender"})
    recipe = run(poll, census, areas=areas, formula=None, question={"column": "y"}).recipe
    assert recipe.formula == "y ~ x + (1|area) + (1|sex) + (1|zone)"


def test_a_breakdown_needs_a_model_that_has_its_variable(poll, census):
    poll["y"] = (poll["sex"] == "Male") == (poll.index % 10 > 0)
    with pytest.raises(InputError, match=r"Add \(1\|sex\) to the formula"):
        run(poll, census, formula="y ~ (1|area)", by=["sex"])
    default = {"formula": None, "question": {"column": "y"}, "by": ["sex"]}
    table = run(poll, census, matches={"sex": {"use": False}}, **default).table()
    assert table["estimate"].tolist() == pytest.approx([0.1, 0.9], abs=0.02)
    with pytest.raises(InputError, match="no column for the model's variable 'sex'"):
        run(poll.drop(columns="sex"), census, **default)


def test_areas_and_their_groupings_need_no_term(poll, census):
    census["zone"] = census["area"].str.contains("Virginia")
    for by in ("area", "zone"):
        table = run(poll.drop(columns="area"), census, formula="y ~ (1|age)", by=[by]).table()
        assert table[["respondents", "raw"]].isna().all(axis=None)
        np.testing.assert_allclose(table["estimate"], 0.5, atol=0.08)


def test_the_default_model_stops_if_no_column_holds_the_areas(poll, census):
    poll, recipe = poll.rename(columns={"area": "Q1"}), mrp.Recipe(question={"column": "y"})
    with pytest.raises(InputError, match="no column for the model's variable 'area'") as stop:
        mrp.run_recipe(recipe, survey=poll, population=census)
    matched, without = (
        by_area(mrp.run_recipe(recipe.mended(remedy), survey=poll, population=census))
        for remedy in stop.value.remedies
    )
    assert matched["Virginia"] < 0.3 < 0.45 < without["Virginia"]


def test_the_area_is_the_finest_place(poll, census):
    census = census.assign(county=census["area"].factorize()[0] + 1001, state="OH")
    poll = poll.merge(census[["area", "county"]].drop_duplicates()).drop(columns="area")
    analysis = run(poll, census.drop(columns="area"), formula="y ~ (1|county)", area=None)
    assert analysis.estimates.by == ("county",)


def test_true_and_false_are_one_and_zero(poll, census):
    poll["sex"], census["sex"] = 1 * (poll["sex"] == "Male"), 1 * (census["sex"] == "Male")
    formula = "y ~ sex + (1|area)"
    logical = run(poll.astype({"y": bool}), census.astype({"sex": bool}), formula=formula)
    pd.testing.assert_frame_equal(logical.table(), run(poll, census, formula=formula).table())


def test_a_predictor_coded_differently_in_the_two_tables_is_caught(poll, census):
    poll["sex"], census["sex"] = 1 + (poll["sex"] == "Male"), 1 * (census["sex"] == "Male")
    with pytest.raises(InputError, match="'sex' has '2'"):
        run(poll, census, formula="y ~ sex + (1|area)")


values = st.sampled_from(
    [None, "", "NA", "Total", "-1", "0", "1", "2.5", "x", "65+", "=A1", "1e400"]
)
edits = st.lists(st.tuples(st.integers(0, 35), st.integers(0, 3), values), max_size=3)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits, edits)
def test_any_damaged_tables_give_shares_or_one_line(poll, census, poll_edits, census_edits):
    poll, census = poll[:100].astype(object), census.astype(object)
    for frame, changes in ((poll, poll_edits), (census, census_edits)):
        for row, column, value in changes:
            frame.iloc[row, column] = value
    try:
        analysis = run(poll, census)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert analysis.table()["estimate"].between(0, 1).all()
        assert len(analysis.prepared.survey) + sum(analysis.prepared.left_out.values()) == 100
