import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from mrp_core.errors import InputError


@pytest.fixture
def survey():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "State": random.choice(["Ohio", "Texas", "Utah", "District of Columbia"], 2000),
            "gender": random.choice(["F", "M"], 2000),
            "years": random.integers(18, 90, 2000),
            "faminc": random.choice([1, 2, 3, np.nan], 2000),
            "tax cut": random.choice(["no", "yes", "NA"], 2000),
            "weight": random.random(2000),
        }
    )


def test_roles_questions_and_every_change_are_reported(survey):
    survey.loc[0, "State"] = None
    areas = pd.DataFrame({"state": ["OH", "TX", "UT", "WY"], "vote": [0.5, 0.4, 0.3, 0.2]})
    data = mrp.survey_dataset(survey, columns={"age": "years"}, areas=areas)
    kept = survey[survey["State"].isin(["Ohio", "Texas", "Utah"])]
    assert list(data.questions) == ["tax cut"] and list(data.predictors) == ["vote"]
    assert data.survey["tax cut"].sum() == (kept["tax cut"] == "yes").sum()
    assert data.survey["tax cut"].isna().sum() == (kept["tax cut"] == "NA").sum()
    assert data.survey["age"].nunique() == 6 and data.population["n"].sum() == len(kept)
    notes = " ".join(data.notes)
    assert f"1 rows with no area; {1999 - len(kept)} in DC" in notes
    assert f"faminc: {kept['faminc'].isna().sum()} blanks" in notes
    runs = mrp.run_study(data, variants=["income+linear+region+vote"], sizes=[300], samples=1)
    assert (runs["status"] == "ok").all()


def test_a_column_that_is_no_question_cannot_stop_it_with_a_stray_code(survey):
    data = mrp.survey_dataset(survey.assign(mood=np.resize([1, 2, 3, 4, 99], len(survey))))
    assert list(data.questions) == ["tax cut"]


def test_an_areas_share_of_women_does_not_stand_for_sex(survey):
    survey = survey.assign(gender=survey["gender"].map({"F": "Female", "M": "Male"}))
    areas = pd.DataFrame({"state": ["OH", "TX", "UT"], "female": [0.51, 0.5, 0.49]})
    data = mrp.survey_dataset(survey, areas=areas)
    trial = mrp.run_trial(data, "tax cut", "no_demographics+female", 300, by="sex")
    assert "sex" in trial.fit.formula.columns


@pytest.mark.parametrize(
    "answers", [("Approve", "Disapprove"), ("Support", "Oppose"), ("Yes", "No"), (1, 2), (1, 0)]
)
def test_two_answers_count_as_they_do_in_a_recipe(survey, answers):
    """The first answer has 42%, and comes first in the file's order of codes."""
    said = np.where(np.arange(2000) % 100 < 42, *answers)
    survey = survey[["State", "gender"]].assign(q=pd.Categorical(said, answers, ordered=True))
    data = mrp.survey_dataset(survey)
    trial = mrp.run_trial(data, "q", "baseline", None).table([])
    cells = survey.value_counts(["State", "gender"]).reset_index(name="n")
    recipe = mrp.Recipe(question={"column": "q"})
    prepared = mrp.run_recipe(recipe, survey=survey, population=cells).table([])
    for table in (trial, prepared):
        line = table[table["category"] == str(answers[0])] if "category" in table else table
        assert line["estimate"].item() == pytest.approx(0.42, abs=0.01)
    assert ("category" in trial) == ("category" in prepared)

    def scores(data):
        runs = mrp.run_study(data, variants=["baseline"], sizes=[300], samples=1)
        return runs["mean_error"].to_numpy()

    coded = mrp.survey_dataset(survey.assign(q=(said == answers[0]).astype(int)))
    np.testing.assert_allclose(scores(data), scores(coded), atol=0.003)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"questions": ["faminc"]}, "needs two answers"),
        ({"questions": ["absent"]}, "no column 'absent'"),
        ({"columns": {"height": "years"}}, "not a role"),
        ({"columns": {"race": "weight"}}, "at most 30 levels"),
        ({"areas": pd.DataFrame({"state": ["OH", "TX"], "vote": [1, 2]})}, "lacks 'UT'"),
        ({"areas": pd.DataFrame({"state": ["OH", "TX", "UT"], "x": [1, 2, None]})}, "'x' for 'UT'"),
    ],
)
def test_bad_input_names_its_cause(survey, options, message):
    with pytest.raises(InputError, match=message):
        mrp.survey_dataset(survey, **options)


def test_religion_and_income_on_the_papers_own_year(shared):
    data = mrp.survey_dataset(mrp.read_table(shared / "trial" / "cces2010.csv.gz"))
    questions = [name for name in data.questions if name.startswith("lib_")]
    runs = mrp.run_study(data, questions, ["baseline", "religion", "income"], samples=4, workers=1)
    assert len(questions) == 8 and (runs["status"] == "ok").all()
    ranked = mrp.compare_variants(runs).set_index("variant")
    assert ranked.loc["religion", "upper"] < 0
    assert abs(ranked.loc["income", "difference"]) < 0.001


def test_a_table_of_areas_is_read_as_a_recipes_is(cces):
    survey, areas = cces.survey[["state", "liberal"]], cces.areas[["state", "pres_vote"]]
    extra = areas.assign(year=2016, fips=np.arange(50), n=np.arange(50))
    assert list(mrp.survey_dataset(survey, areas=extra).predictors) == ["pres_vote"]
    for slip in (-999, "51*"):
        values = [slip, *areas["pres_vote"][1:]]
        with pytest.raises(InputError, match=f"'pres_vote' h.* '{str(slip)[:2]}"):
            mrp.survey_dataset(survey, areas=areas.assign(pres_vote=values))


@pytest.mark.parametrize("silence", ["Refused", "-99"])
def test_no_answer_is_no_area(survey, silence):
    survey["State"] = survey["State"].map({"Ohio": "North", "Texas": "South"}).fillna(silence)
    assert list(mrp.survey_dataset(survey).areas["state"]) == ["North", "South"]
