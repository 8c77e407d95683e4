import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from mrp_analysis.past_vote import add_past_vote, ready_results, with_past_vote
from mrp_data.files.table import Table
from mrp_data.matching.assembly import read_population
from mrp_data.matching.choices import Match

PEOPLE = pd.DataFrame(
    {"seat": np.repeat(["Ayr", "Bath"], 2), "age": ["old", "young"] * 2, "n": [600, 400, 500, 1500]}
)
WIDE = pd.DataFrame(
    {"seat": ["bath", "AYR"], "Red": [600, 100], "Blue": [300, 400], "Tiny": [100, 0]}
)
ANSWERS = ["The Red Party", "blue", "Someone else", "I didn't vote", "Too young", "Don't know"]
EXPECTED = {"Blue": [400, 300], "Did not vote": [500, 1000], "Other": [0, 100], "Red": [100, 600]}


def added(results, answers=ANSWERS, people=PEOPLE, **choice):
    population = read_population(Table.from_frame(people, "people.csv"))
    survey = Table.from_frame(pd.DataFrame({"past": answers}), "poll.csv")
    results = results if isinstance(results, Table) else Table.from_frame(results, "results.csv")
    match = Match(**choice)
    add_past_vote(population, survey, "past", results, {"past": match})
    return population.by_area("past"), population.match(survey, "past", "past", match)


@pytest.mark.parametrize(
    "results",
    [
        WIDE,
        WIDE.assign(year=2017, electorate=[1900, 950], red_pct=[60, 20], total=[1000, 500]),
        WIDE.assign(ballots_cast=[1000, 500], diff=[300, 300]),
        WIDE.rename(columns={"Tiny": "Change UK"}),
        WIDE.drop(columns="Tiny").assign(valid_votes=[1000, 500]),
        WIDE[["seat"]].assign(Red=[0.6, 0.2], Blue=[0.3, 0.8], votes=[1000, 500]),
        WIDE[["seat"]].assign(Red=[60, 20], Blue=[30, 80], votes=[1000, 500]),
        WIDE.melt("seat", var_name="party", value_name="votes").query("votes > 0"),
    ],
)
def test_results_in_any_layout_give_one_margin(results):
    margin, matching = added(results)
    assert margin.round(6).to_dict("list") == EXPECTED
    assert [matching.targets.get(answer) for answer in ANSWERS] == [
        *("Red", "Blue", "Other", "Did not vote", "Did not vote", None)
    ]


def test_shares_are_not_taken_for_a_handful_of_votes():
    shares = WIDE[["seat"]].assign(Red=[60, 20], Blue=[30, 80], total=100)
    with pytest.raises(mrp.InputError, match="Give numbers of votes"):
        added(shares, people=PEOPLE.assign(n=100 * PEOPLE["n"]))


def test_blank_votes_are_none_and_are_reported():
    population = read_population(Table.from_frame(PEOPLE, "people.csv"))
    survey = Table.from_frame(pd.DataFrame({"past": ANSWERS}), "poll.csv")
    results = Table.from_frame(WIDE.assign(Tiny=[100, None]), "results.csv")
    add_past_vote(population, survey, "past", results, {})
    assert population.by_area("past").round(6).to_dict("list") == EXPECTED
    assert "results.csv: blanks that count as no votes: 1." in population.notes


def test_the_largest_partys_lead_describes_the_areas():
    population = read_population(Table.from_frame(PEOPLE, "people.csv"))
    survey = Table.from_frame(pd.DataFrame({"past": ANSWERS}), "poll.csv")
    results = Table.from_frame(WIDE.assign(Red=[700, 100], Tiny=0), "results.csv")
    add_past_vote(population, survey, "past", results, {})
    assert population.area_predictors() == ["past_lead"]
    assert list(population.numbers("past_lead")) == pytest.approx([-60, -60, 40, 40])


@pytest.mark.parametrize("doubtful", ["Crimson", "Not Red", "Red or Blue", "Dark Blue"])
def test_a_doubtful_answer_is_put_to_the_user_with_every_party_on_offer(doubtful):
    answers = ["Blue", doubtful, "Did not vote"]
    margin, matching = added(WIDE, answers)
    assert matching.unmatched == [doubtful] and {"Red", "Tiny"} < set(margin)
    margin, matching = added(WIDE, answers, levels={doubtful: "red"})
    assert margin.to_dict("list") == EXPECTED and matching.targets[doubtful] == "Red"


@pytest.mark.parametrize(
    ("results", "message"),
    [
        (WIDE[:1], "no votes for 'Ayr'"),
        (WIDE.assign(Red=[600, 5000]), "5,400 votes in 'Ayr', but the population has 1,000"),
        (WIDE[["seat"]].assign(Red=[60, 20], Blue=[40, 80]), "has shares"),
        (WIDE.assign(total=[700, 500]), "add up to more than 'total'"),
    ],
)
def test_bad_results_are_named(results, message):
    with pytest.raises(mrp.InputError, match=message):
        added(results)


def test_the_ready_returns_split_the_ready_population(shared):
    people = mrp.load_dataset("acs-2018").population
    answers = ["Kamala Harris", "Donald Trump", "Other", "Did not vote"]
    margin, matching = added(ready_results(), answers, people)
    assert margin.loc["PA", "trump"] == pytest.approx(3_543_308, rel=1e-3)
    assert margin.sum().sum() == pytest.approx(people.n.sum()) and not matching.unmatched


def test_cells_keep_the_results_their_own_counts_and_the_surveys_odds_ratio():
    rows = [("old", "Red")] * 1 + [("old", "Blue")] * 4 + [("young", "Red"), ("young", "Blue")]
    survey = pd.DataFrame([*rows, ("old", "No"), ("young", "No")] * 2000, columns=["age", "past"])
    votes = pd.DataFrame(
        {"Red": [100, 600], "Blue": [400, 300]}, pd.Index(["Ayr", "Bath"], name="seat")
    )
    cells, counts = with_past_vote(PEOPLE, survey, votes, "past")
    split = cells.set_index(["seat", "age", "past"])[counts].mean(axis=1).unstack()
    np.testing.assert_allclose(split.sum(axis=1), PEOPLE.n)
    np.testing.assert_allclose(split.groupby("seat").sum()[["Red", "Blue"]], votes, rtol=1e-4)
    odds = (split.Blue / split.Red).unstack()
    np.testing.assert_allclose(odds.old / odds.young, 4, rtol=0.03)
    with pytest.raises(mrp.InputError, match="unlike 'No', 'Red'"):
        with_past_vote(PEOPLE, survey, votes[["Blue"]], "past")
