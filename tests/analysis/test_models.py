"""Continuous answers, neighbours and priors, from files."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import mrp_core as mrp
from mrp_core.errors import InputError


@pytest.fixture
def warmth(poll):
    """A thermometer at 35 for those who say no and 65 for those who say yes."""
    noise = np.random.default_rng(6).integers(-35, 36, len(poll))
    return poll.assign(warmth=35 + 30 * poll["y"] + noise, w=1 + poll["y"])


def run(survey, census, files=(), **choices):
    recipe = mrp.Recipe.checked({"question": "warmth", "area": "area"} | choices)
    return mrp.run_recipe(recipe, survey=survey, population=census, **dict(files))


def test_many_numbers_are_averaged_in_their_own_units(warmth, census):
    table = run(warmth, census, weights="w", weights_in_model=False).table().set_index("area")
    areas = warmth.assign(sum=warmth["w"] * warmth["warmth"]).groupby("area")
    assert table["raw"].to_dict() == pytest.approx(areas["warmth"].mean().to_dict())
    assert table["weighted"].to_dict() == pytest.approx(
        (areas["sum"].sum() / areas["w"].sum()).to_dict()
    )
    assert list(table["estimate"][["Virginia", "West Virginia"]]) == pytest.approx([41, 59], abs=3)


@pytest.mark.parametrize("code", [998, 999, -9])
def test_a_code_for_no_answer_is_never_averaged_in_unasked(warmth, census, code):
    warmth.loc[:19, "warmth"] = code
    with pytest.raises(InputError, match=f"'{code}', which may be a code") as stopped:
        run(warmth, census)
    left_out, kept = (
        run(warmth, census, question=mrp.Recipe(question="warmth").mended(remedy).question)
        for remedy in stopped.value.remedies
    )
    assert left_out.prepared.left_out == {f"warmth is '{code}'": 20}
    assert left_out.table([])["raw"].item() == pytest.approx(warmth["warmth"][20:].mean())
    assert kept.table([])["raw"].item() == pytest.approx(warmth["warmth"].mean())


def test_words_and_labelled_codes_for_no_answer_are_left_out_and_counted(warmth, census, tmp_path):
    text = warmth.assign(warmth=warmth["warmth"].astype(str).mask(warmth.index < 7, "Don't know"))
    coded = warmth.assign(warmth=warmth["warmth"].mask(warmth.index < 7, 998))
    labels = {"warmth": {0: "Very cold", 100: "Very warm", 998: "Don't know"}}
    pyreadstat.write_sav(coded, tmp_path / "poll.sav", variable_value_labels=labels)
    for survey in (text, tmp_path / "poll.sav"):
        analysis = run(survey, census)
        assert analysis.prepared.left_out == {'warmth is "Don\'t know"': 7}
        assert analysis.table([])["raw"].item() == pytest.approx(warmth["warmth"][7:].mean())
    with pytest.raises(InputError, match="'lots', which is not a number"):
        run(text.replace({"Don't know": "lots"}), census)


def test_a_prior_is_passed_on(poll, census):
    pooled = run(poll, census, question="y", priors={"sd(area)": 0.0001}).table()
    assert np.ptp(pooled["estimate"]) < 0.05


def test_an_unsampled_area_follows_its_neighbours_by_a_table_or_by_outlines():
    states = ["ME", "NH", "MA", "NY", "PA", "OH", "IN", "IL", "IA", "NE", "WY", "ID", "WA"]
    census = pd.DataFrame({"state": states, "n": 10})
    survey = census.assign(y=np.linspace(40, 360, 13).astype(int), n=400).drop([1, 11])
    pairs = pd.DataFrame({"from": states[:-1], "to": states[1:]}).replace({"OH": "Ohio"})
    choices = {"question": {"column": "y", "trials": "n"}, "area": "state"}
    for analysis in (
        run(survey, census, {"neighbours": pairs}, **choices),
        run(survey, census, spatial=True, **choices),
    ):
        estimates = analysis.table().set_index("state")["estimate"]
        assert estimates["NH"] < 0.3 < 0.7 < estimates["ID"]
    with pytest.raises(InputError, match="give an outline"):
        run(*(t.assign(state=t["state"] + "x") for t in (survey, census)), spatial=True, **choices)


def test_a_misspelt_neighbour_stops_the_run_and_another_areas_is_only_unused():
    census = pd.DataFrame({"ward": ["Abbey", "Castle", "Riverside", "Eyot"], "n": 10})
    survey = census.assign(y=[10, 20, 30, 20], n=50)
    pairs = pd.DataFrame(
        {"from": ["Abbey", "Castle", "Abbey"], "to": ["Castle", "Riversid", "Moor"]}
    )
    choices = {"question": {"column": "y", "trials": "n"}, "area": "ward"}
    with pytest.raises(InputError, match=r"has 'Riversid'.* no neighbour for 'Riverside'"):
        run(survey, census, {"neighbours": pairs}, **choices)
    mended = run(survey, census, {"neighbours": pairs.replace("Riversid", "Riverside")}, **choices)
    assert any("unused: 'Moor'" in note for note in mended.prepared.notes)


def test_states_with_no_predictor_lean_on_their_neighbours_by_default(cces):
    survey = cces.survey[["state", "liberal"]].dropna().sample(500, random_state=1)
    census = pd.DataFrame({"state": cces.areas["state"], "n": 10})

    def is_spatial(census, files=(), **choices):
        analysis = run(survey, census, files, question="liberal", area="state", **choices)
        return bool(analysis.fit.formula.spatial)

    assert is_spatial(census) and not is_spatial(census, spatial=False)
    assert not is_spatial(census, {"areas": cces.areas[["state", "pres_vote"]]})
    assert not is_spatial(pd.concat([census, pd.DataFrame({"state": ["PR"], "n": 10})]))


def test_a_list_of_members_is_a_population_and_its_amounts_get_slopes():
    random = np.random.default_rng(9)
    area, size = random.integers(8, size=3000), random.integers(60, size=3000)
    members = pd.DataFrame({"area": np.array([*"ABCDEFGH"])[area], "size": size + 5 * area})
    spent = 1000 + 20 * members["size"] + random.integers(-99, 100, 3000)
    survey = members.assign(spent=spent.map("${:,}".format)).head(200)
    analysis = run(survey, members, question="spent", count="1")
    assert analysis.recipe.formula == "spent ~ size + (1|area)"
    table = run(survey, members, **dict(analysis.recipe) | {"files": ()}).table()
    assert list(table["population"]) == list(np.bincount(area))
    np.testing.assert_allclose(table["estimate"], spent.groupby(area).mean(), atol=20)


@pytest.mark.parametrize("refusals", [["Refused"], ["Refused", "refused", "REFUSED "]])
def test_spellings_of_a_refusal_do_not_make_a_scale_an_amount(poll, census, refusals):
    survey = poll.assign(warmth=np.resize([*map(str, range(1, 21)), *refusals], len(poll)))
    with pytest.raises(InputError, match="Say which count as yes"):
        run(survey, census)
