"""The same files give the same numbers in the library, by flags, and from the saved recipe."""

import shlex

import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from mrp_ui.cli import main
from tests.analysis.small_election import FILES, SEATS

CASES = {
    "questions": (
        "--questions voted,vote,warmth --leave-out 999",
        {"questions": ["voted", "vote", "warmth"], "question": {"leave_out": ["999"]}},
    ),
    "amount": (
        "--question warmth --keep 999 --prior 'sd(seat)=3' --prior-width 2 "
        "--neighbours neighbours.csv --total 55",
        {
            "question": {"column": "warmth", "keep": ["999"]},
            "priors": {"sd(seat)": 3},
            "prior_width": 2,
            "files": {"neighbours": "neighbours.csv"},
            "total": 55,
        },
    ),
    "trend": (
        "--question voted --time asked --month-first --unit month --at 2024-02-01 --by age",
        {
            "question": "voted",
            "time": {"column": "asked", "day_first": False, "unit": "month", "at": "2024-02-01"},
            "by": ["age"],
        },
    ),
    "seats": (
        "--question vote --turnout voted --past-vote past --past-results past_results.csv "
        "--standing standing.csv --areas areas.csv --seat-weights members --total Red=0.5 "
        "--total Blue=0.42 --local-error 0.03 --seats seats.csv",
        {
            "question": "vote",
            "chain": {"turnout": "voted"},
            "past_vote": "past",
            "files": {
                "past_results": "past_results.csv",
                "standing": "standing.csv",
                "areas": ["areas.csv"],
            },
            "election": {"seat_weights": "members", "local_error": 0.03},
            "total": {"Red": 0.5, "Blue": 0.42},
        },
    ),
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random, survey = np.random.default_rng(8), FILES["survey"]
    survey = survey.assign(
        warmth=np.where(survey.index < 3, 999, random.integers(101, size=len(survey))),
        asked=[f"{month}/{day}/2024" for month, day in random.integers(1, 7, (len(survey), 2))],
    )
    pairs = pd.DataFrame({"seat": SEATS[1:], "beside": SEATS[:-1]})
    for name, table in (FILES | {"survey": survey, "neighbours": pairs}).items():
        table.to_csv(f"{name}.csv", index=False)


def fit(flags):
    return main(["fit", *shlex.split(flags)])


@pytest.mark.parametrize("case", CASES)
def test_flags_and_their_saved_recipe_give_the_librarys_numbers(case):
    flags, choices = CASES[case]
    sources = {"survey": "survey.csv", "population": "population.csv"}
    result = mrp.run_recipe(mrp.Recipe.checked(choices), **sources)
    given = "--survey survey.csv --population population.csv --save-recipe saved.json"
    assert fit(f"{given} {flags} --out first.parquet") == 0
    assert fit("--recipe saved.json --out again.parquet") == 0
    for name in ("first.parquet", "again.parquet"):
        pd.testing.assert_frame_equal(pd.read_parquet(name), result.table(), check_exact=True)
    if case == "seats":
        pd.testing.assert_frame_equal(pd.read_csv("seats.csv"), result.seats())
    assert len(repr(result)) < 1200


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--question warmth", "Use --leave-out 999 or --keep 999."),
        ("--question voted --time asked", "Use --day-first or --month-first or --no-trend."),
        ("--question voted --prior seat", "TERM=SCALE"),
        ("--question vote --past-vote past", "Use --past-results."),
        ("--question vote --total 0.5", "ANSWER=SHARE"),
        ("--question vote --seats areas.csv", "--seat-weights"),
        ("--question past --seats seats.csv", "Use --leave-out 'Did not vote'."),
        ("--formula 'voted ~ (1|seat)' --spatial", "spatial(AREA)"),
        ("--question voted --unit month", "Use --time."),
        ("--questions all --seats seats.csv", "--question"),
        ("--questions voted,warmth --question vote --seats seats.csv", "add it to --questions"),
    ],
)
def test_a_stop_says_which_flag_mends_it(flags, advice, capsys):
    assert fit(f"--survey survey.csv --population population.csv {flags} --out x.csv") == 2
    assert advice in capsys.readouterr().err


def test_flags_reshape_the_default_model_of_a_saved_recipe():
    files = "--survey survey.csv --population population.csv --question voted"
    more = "--neighbours neighbours.csv --time asked --month-first --unit month"
    more += " --past-vote past --past-results past_results.csv"
    assert fit(f"{files} --out plain.csv --save-recipe plain.json") == 0
    assert fit(f"{files} {more} --out rich.csv --save-recipe rich.json") == 0
    assert fit(f"--recipe plain.json {more} --out more.csv") == 0
    assert pd.read_csv("more.csv").equals(pd.read_csv("rich.csv"))
    assert fit("--recipe rich.json --no-trend --no-spatial --out x.csv --save-recipe x.json") == 0
    formula = mrp.run_recipe("x.json").recipe.formula
    assert formula == "voted ~ past_lead + (1|seat) + (1|age) + (1|past)"


def test_a_poll_tells_each_questions_lost_rows_and_how_to_mend_a_failure(capsys):
    flags = "--questions voted,vote,warmth --question vote --seats seats.csv --out x.csv"
    assert fit(f"--survey survey.csv --population population.csv {flags}") == 0
    printed, blank = capsys.readouterr().err, FILES["survey"]["vote"].isna().sum()
    assert printed.count("Model: ") == 1
    assert f"Left out {blank} rows: vote is blank." in printed
    assert "Not fitted: warmth." in printed
    assert "Use --leave-out 999 or --keep 999." in printed
    chances = pd.read_csv("x.csv").groupby("question")["probability"].sum()
    assert chances.to_dict() == pytest.approx({"vote": len(SEATS), "voted": 0})


def test_a_data_set_takes_priors_and_counts_seats():
    flags = "--dataset cces-2016 --question trump_vote --sample 500 --prior 'sd(state)=0.01'"
    assert fit(f"{flags} --out x.parquet --seats seats.csv") == 0
    data = mrp.load_dataset("cces-2016")
    trial = mrp.run_trial(data, "trump_vote", size=500, priors={"sd(state)": 0.01})
    pd.testing.assert_frame_equal(pd.read_parquet("x.parquet"), trial.table())
    pd.testing.assert_frame_equal(pd.read_csv("seats.csv"), trial.seats())
