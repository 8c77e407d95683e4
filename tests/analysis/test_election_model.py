"""The model that is proposed for an election, and where it finds each party's earlier share."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from benchmarks.validity.elections import britain, score, score_shares, simulate
from mrp_analysis.election import election_model
from mrp_analysis.preparation.files import prepare_files
from mrp_analysis.preparation.inputs import open_inputs
from tests.analysis.small_election import FILES, PARTIES

VOTES = FILES["past_results"].set_index("seat")
SHARES = VOTES.div(VOTES.sum(axis=1), axis=0)


def proposed(files, **choices):
    recipe = mrp.Recipe.checked({"question": "vote", "election": {}} | choices)
    inputs = open_inputs(recipe.files, Path(), **files)
    return election_model(prepare_files(inputs, inputs.read_population(recipe), recipe, {}))


def earlier_shares(areas):
    logs = areas.set_index("seat").filter(like="log earlier").sort_index()
    return (np.exp(logs) - 0.02).rename(columns=lambda name: name.split()[-1])


def test_shares_are_of_those_who_voted_and_follow_a_party_to_its_new_name():
    survey = FILES["survey"].replace({"vote": {"Red": "Crimson"}})
    formula, areas = proposed(FILES | {"survey": survey, "standing": None}, past_vote="past")
    assert "Crimson = `log earlier Crimson`" in formula
    found = earlier_shares(areas)[["Crimson", "Blue", "Green"]]
    np.testing.assert_allclose(found, SHARES[PARTIES], atol=1e-4)


def test_without_past_vote_the_latest_columns_of_the_areas_serve():
    tables = [(100 * SHARES).add_suffix("19"), (100 * SHARES[::-1]).set_axis(SHARES.index)]
    areas = pd.concat([tables[0], tables[1].add_suffix("15")], axis=1).reset_index()
    _, found = proposed(FILES | {"areas": areas, "past_results": None})
    np.testing.assert_allclose(earlier_shares(found)[PARTIES], SHARES[PARTIES], atol=1e-9)


@pytest.mark.parametrize(
    "choices",
    [
        {"election": None},
        {"election": {"own_share": False}},
        {"question": {"column": "vote", "yes": ["Red"]}},
    ],
)
def test_nothing_is_added_unless_it_is_an_election_among_parties(choices):
    formula, _ = proposed(FILES | {"standing": None}, past_vote="past", **choices)
    assert "(1|past)" in formula and "own(" not in formula


def test_a_saved_projection_runs_again_with_the_term_in_the_vote_alone():
    recipe = mrp.Recipe(question="vote", chain={"turnout": "voted"}, past_vote="past")
    first = mrp.run_recipe(recipe, **FILES)
    assert [bool(fit.formula.calls_of("own")) for fit in first.fits] == [False, True]
    again = mrp.run_recipe(mrp.Recipe.from_json(first.recipe.to_json()), **FILES)
    assert again.seats().equals(first.seats())


def test_own_shares_beat_a_model_without_them_in_a_simulated_election():
    contest = simulate(7, context=3, seats=60, respondents=1500)
    ours, plain = (score(contest.project(own_share=on).estimates, contest) for on in (True, False))
    assert ours["error"] < 0.9 * plain["error"] and ours["coverage"] > 85


def test_britain_in_2019_beats_uniform_swing(shared, monkeypatch):
    monkeypatch.setenv("MRP_DATA_DIR", str(shared / "data"))
    contest = britain()
    projection = contest.project()
    ours = score(projection.estimates, contest)
    assert ours["called"] > score_shares(contest.uniform_swing(), contest)["called"] == 581
    assert ours["error"] < 3.2 and 85 <= ours["coverage"] <= 95
    # One party's seats are so near its interval's end that a single set of draws cannot tell.
    prepared = replace(projection.prepared, recipe=projection.recipe.changed(election=None))
    plain, error = (
        replace(projection, prepared=prepared).estimates,
        projection.estimates.polling_error,
    )
    again = (replace(plain, sharing=plain.sharing._replace(seed=seed)) for seed in range(16))
    seats = pd.concat(each.with_polling_error(*error).seat_draws() for each in again)
    seats = seats[["Con", "Lab", "LD"]]
    won = contest.votes.idxmax(axis=1).value_counts()[seats.columns]
    assert won.between(seats.quantile(0.05), seats.quantile(0.95)).all()


@pytest.mark.parametrize("chain", [None, {"turnout": "voted"}])
def test_new_yorks_districts_add_up_to_its_result(shared, chain):
    folder = shared / "trial" / "new-york-2018"
    survey, results = (pd.read_csv(folder / f"{name}.csv") for name in ("survey", "results"))
    survey["trump"] = survey["voted_pres_16"].map({"Donald Trump": 1, "Hilary Clinton": 0})
    analysis = mrp.run_recipe(
        mrp.Recipe(question="trump", chain=chain),
        survey=survey.assign(voted=survey["trump"].notna()),
        population=folder / "acs_race_NY.csv",
        margins=folder / "acs_educ_NY.csv",
        totals=results[["cd"]].assign(share=results.pct_trump, voters=results.presvotes_DR_16),
    )
    assert analysis.table([])["estimate"].item() == pytest.approx(0.382, abs=5e-4)
