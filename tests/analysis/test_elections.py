"""From files to seats: turnout, past vote, who stands, and tables of known totals."""

import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from mrp_core.errors import InputError
from tests.analysis.small_election import FILES, PARTIES, SEATS

VOTES = pd.DataFrame({"seat": SEATS[:2], "Red": [600, 100], "Blue": [200, 300], "Green": [200, 0]})
SHARES = [[0.2, 0.2, 0.6], [0.75, 0, 0.25]]  # in the alphabet's order


def run(files=(), **choices):
    recipe = mrp.Recipe.checked({"question": "vote", "formula": "~ (1|seat) + (1|age)"} | choices)
    return mrp.run_recipe(
        recipe, survey=FILES["survey"], population=FILES["population"], **dict(files)
    )


LONG = VOTES.melt("seat", var_name="Party", value_name="votes")
PERCENT = LONG.assign(share=100 * LONG["votes"] / LONG.groupby("seat")["votes"].transform("sum"))


@pytest.mark.parametrize("totals", [VOTES, LONG, PERCENT.drop(columns="votes")], ids=range(3))
def test_totals_may_be_votes_or_shares_and_long_or_wide(totals):
    estimates = run({"totals": totals}).table()["estimate"].to_numpy().reshape(-1, 3)
    np.testing.assert_allclose(estimates[:2], SHARES, atol=1e-4)


def test_votes_give_a_yes_no_question_its_share_of_the_answers_that_it_keeps():
    question = {"column": "vote", "yes": ["Red"], "leave_out": ["Green"]}
    votes = pd.concat([VOTES, FILES["past_results"][2:]])
    table = run({"totals": votes}, question=question).table()
    assert list(table["estimate"][:2]) == pytest.approx([0.75, 0.25], abs=1e-4)
    assert list(table["population"][:2]) == pytest.approx([800, 400])


def test_several_tables_are_met_together_in_a_chain():
    ages = pd.DataFrame({"age": ["Old", "Young"], "Red": [0.4, 0.55]})
    seat = pd.DataFrame({"seat": ["S03"], "category": ["blue"], "share": [0.3]})
    analysis = run({"totals": [ages, seat]}, chain={"turnout": "voted"})
    red = analysis.table("age").query("category == 'Red'")["estimate"]
    assert list(red) == pytest.approx([0.4, 0.55], abs=1e-3)
    blue = analysis.table().query("category == 'Blue' and seat == 'S03'")["estimate"]
    assert blue.item() == pytest.approx(0.3, abs=1e-3)


RESULT = FILES["past_results"].set_index("seat").mul(np.arange(1, 13), axis=0)
CAST = RESULT.sum(axis=1)
ROWS = RESULT.reset_index().melt("seat", var_name="party", value_name="votes")
ROWS["share"] = ROWS["votes"] / ROWS["seat"].map(CAST)
TOP_TWO = ROWS.query("party != 'Green'")


def rows_of(party, votes):
    return votes.reset_index(name="votes").assign(party=party)


PUBLISHED = {
    "votes beside shares": ROWS,
    "percentages and all votes": (100 * RESULT.div(CAST, axis=0)).assign(votes=CAST).reset_index(),
    "two parties and a total": RESULT[["Red", "Blue"]].assign(Total=CAST).reset_index(),
    "shares beside all votes": ROWS.assign(votes=ROWS["seat"].map(CAST)),
    "the electorate too": RESULT.assign(electorate=2 * CAST, ballots_cast=CAST).reset_index(),
    "two parties and their shares": TOP_TWO,
    "a total in every row": TOP_TWO.drop(columns="share").join(
        CAST.rename("totalvotes"), on="seat"
    ),
    "rows that are no party": pd.concat(
        [ROWS.drop(columns="share"), rows_of("Total", CAST), rows_of("Registered voters", 2 * CAST)]
    ),
}


@pytest.mark.parametrize(
    "question", ["vote", {"column": "vote", "yes": ["Red"]}], ids=["all", "Red"]
)
@pytest.mark.parametrize("layout", PUBLISHED)
def test_results_as_they_are_published_give_the_nations_share(layout, question):
    red = run({"totals": PUBLISHED[layout]}, question=question).table([])["estimate"].iloc[-1]
    assert red == pytest.approx(RESULT["Red"].sum() / CAST.sum(), abs=1e-3)


def test_a_party_that_did_not_stand_gets_none_of_the_rest():
    totals = RESULT.mask(RESULT == 0).assign(Total=1.1 * CAST).reset_index()
    table = run({"totals": totals}).table()["estimate"].to_numpy().reshape(-1, 3)
    np.testing.assert_allclose(table, RESULT[sorted(PARTIES)].div(CAST, axis=0), atol=1e-3)


def test_the_base_of_a_table_of_percentages_is_not_its_people():
    ages = pd.DataFrame({"age": ["Old", "Young"], "Red": [30, 70], "Total": [2000, 200]})
    red = run({"totals": ages}, question={"column": "vote", "yes": ["Red"]}).table([])
    assert red["estimate"].item() == pytest.approx(0.5, abs=1e-3)


def test_an_answer_that_is_left_out_leaves_the_base_whatever_its_name():
    question = {"column": "vote", "yes": ["Red"], "leave_out": ["Not registered"]}
    recipe = mrp.Recipe(question=question, total={"Red": 0.4, "Not registered": 0.2})
    survey = FILES["survey"].replace("Green", "Not registered")
    known = mrp.run_recipe(recipe, survey=survey, population=FILES["population"])
    assert known.table([])["estimate"].item() == pytest.approx(0.5, abs=1e-4)


def test_turnout_is_calibrated_to_turnout():
    survey = FILES["survey"].assign(voted=FILES["survey"]["voted"].map({1: "Voted", 0: "Stayed"}))
    files = {
        "population": FILES["population"],
        "totals": pd.DataFrame({"seat": SEATS, "turnout": 0.6}),
    }
    recipe = mrp.Recipe(question={"column": "voted", "yes": ["Voted"]})
    np.testing.assert_allclose(
        mrp.run_recipe(recipe, survey=survey, **files).table()["estimate"], 0.6, atol=1e-4
    )


def test_shares_of_all_votes_become_those_of_a_two_way_question():
    question = {"column": "vote", "yes": ["Red"], "leave_out": ["Green"]}
    known = run(question=question, total={"Red": 0.45, "Blue": 0.3})
    assert known.table([])["estimate"].item() == pytest.approx(0.6, abs=1e-4)


@pytest.mark.parametrize(
    ("totals", "message"),
    [
        (TOP_TWO.drop(columns="share"), "none for 'Green'"),
        (
            pd.DataFrame({"seat": SEATS, "pct_blue": 40}),
            "'pct_blue', but the estimates are of 'Red'",
        ),
        (pd.DataFrame({"seat": SEATS, "turnout": 0.6}), "'turnout', but"),
    ],
    ids=range(3),
)
def test_totals_that_do_not_give_the_share_of_yes_stop(totals, message):
    with pytest.raises(InputError, match=message):
        run({"totals": totals}, question={"column": "vote", "yes": ["Red"]})


@pytest.mark.parametrize("role", ["totals", "standing", "past_results"])
@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("office", ["Senate", "Governor"]),
        ("election_year", [2017, 2019]),
        ("as_of_date", ["2019-12-12", "2019-12-13"]),
        ("mode", ["Post", "Total"]),
    ],
)
def test_two_contests_are_never_added_up(role, column, values):
    table = pd.concat(ROWS.assign(votes=ROWS["votes"] // 30, **{column: x}) for x in values)
    with pytest.raises(InputError, match=f"in '{column}'.* Keep the rows of one"):
        run({role: table}, past_vote="past" if role == "past_results" else None)


@pytest.mark.parametrize("role", ["totals", "standing", "past_results"])
def test_a_party_under_a_longer_name_in_some_seats_is_not_counted_as_other(role):
    rows = FILES["past_results"].melt("seat", var_name="party", value_name="votes")
    rows.loc[:2, "party"] = "Red and Co-operative"
    survey, rows = (each.replace("Green", "Other") for each in (FILES["survey"], rows))
    recipe = mrp.Recipe(question="vote", past_vote="past" if role == "past_results" else None)
    with pytest.raises(InputError, match="'Red and Co-operative' only where it has no 'Red'"):
        mrp.run_recipe(recipe, survey=survey, population=FILES["population"], **{role: rows})


@pytest.mark.parametrize("answer", ["Undecided", "I would not vote", "None of the above"])
def test_an_answer_that_is_no_party_cannot_win_seats(answer):
    survey, recipe = (
        FILES["survey"].replace("Green", answer),
        mrp.Recipe(question="vote", election={}),
    )
    with pytest.raises(InputError, match="could win seats"):
        mrp.run_recipe(recipe, survey=survey, population=FILES["population"])


def test_nonvoters_are_nobodys_opponents():
    chain = {"turnout": "voted", "among": "adults"}
    with pytest.raises(InputError, match="between the two sides"):
        run(question={"column": "vote", "yes": ["Red"]}, chain=chain).seats()


def test_no_votes_means_no_candidate_in_the_library_too():
    standing = ROWS.rename(columns={"party": "category"})
    fit = mrp.fit("vote ~ (1|seat)", FILES["survey"].dropna(), standing=standing)
    for table in (
        fit.poststratify(FILES["population"], by="seat").table(),
        run(
            {"standing": standing.drop(columns="share").rename(columns={"votes": "candidatevotes"})}
        ).table(),
    ):
        assert list(table.query("category == 'Green'")["upper"] == 0) == [False] * 4 + [True] * 8


def test_a_party_that_the_question_lacks_is_named():
    with pytest.raises(InputError, match="'Purple'"):
        run({"totals": VOTES.assign(Purple=500)})


@pytest.fixture(scope="module")
def projection():
    recipe = mrp.Recipe(
        question="vote",
        chain={"turnout": "voted"},
        past_vote="past",
        election={"seat_weights": "members"},
    )
    return mrp.run_recipe(recipe, **FILES)


def test_a_projection_has_no_votes_where_a_party_does_not_stand(projection):
    green = projection.table().query("category == 'Green'")
    assert list(green["upper"] == 0) == [False] * 4 + [True] * 8
    assert "(1|past)" in projection.recipe.formula
    assert "members" not in projection.recipe.formula
    voters = FILES["survey"].query("voted == 1")["vote"].value_counts(normalize=True)
    assert list(projection.table([])["raw"]) == pytest.approx(list(voters[sorted(PARTIES)]))


def test_seats_add_up_with_their_weights_and_agree_with_the_chances(projection):
    seats = projection.seats().set_index("category")["estimate"]
    chances = projection.win_probabilities().merge(FILES["areas"])
    expected = (chances["probability"] * chances["members"]).groupby(chances["category"]).sum()
    assert seats.to_dict() == pytest.approx(expected.to_dict())
    assert seats.sum() == pytest.approx(FILES["areas"]["members"].sum())


def test_the_shared_error_widens_the_intervals_and_is_saved():
    plain, none, usual = (
        run(election=election)
        for election in (
            None,
            dict.fromkeys(("national_error", "regional_error", "local_error"), 0),
            {},
        )
    )
    assert none.table().drop(columns="probability").equals(plain.table())
    assert (usual.table([])["sd"] > 1.3 * plain.table([])["sd"]).all()
    assert usual.recipe.election.national_error > 0


def test_a_two_way_race_names_its_sides():
    race = run(question={"column": "vote", "yes": ["Red"], "leave_out": ["Green"]}, election={})
    seats, chances = race.seats().set_index("category"), race.table()["probability"]
    assert list(seats.index) == list(race.seat_draws()) == ["Blue", "Red"]
    assert chances[0] < 0.05 < 0.95 < chances[11]
    assert chances.sum() == pytest.approx(seats.at["Red", "estimate"])
