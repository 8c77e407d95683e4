import pandas as pd
import pytest

import mrp_core as mrp
from mrp_ui.cli import main

SMALL = ["--variants", "baseline,baseline+pres_vote", "--sizes", "200", "--samples", "2"]


def test_writes_the_librarys_runs_and_nothing_else(tmp_path, capsys):
    out = tmp_path / "runs.csv"
    command = ["study", "--dataset", "cces-2016", "--questions", "liberal", "--seed", "3", *SMALL]
    assert main([*command, "--out", str(out)]) == 0
    assert list(tmp_path.iterdir()) == [out] and "8 runs; 0 failed" in capsys.readouterr().out
    data, variants = mrp.load_dataset("cces-2016"), SMALL[1].split(",")
    expected = mrp.run_study(data, ["liberal"], variants, [200], 2, seed=3)
    first = list(expected)[:11]
    pd.testing.assert_frame_equal(pd.read_csv(out)[first], expected[first])


def test_a_survey_file_gives_the_same_runs_as_the_data_set_it_came_from(tmp_path):
    data = mrp.load_dataset("cces-2016")
    survey = data.survey[["state", "sex", "race", "age", "education", "liberal"]]
    survey.rename(columns={"race": "origin"}).to_csv(tmp_path / "big.csv", index=False)
    out = tmp_path / "runs.parquet"
    options = ["--columns", "race=origin", "--areas", "cces-2016", "--out", str(out)]
    command = ["study", "--survey", str(tmp_path / "big.csv"), *SMALL, *options]
    assert main([*command, "--out", str(tmp_path / "big.csv")]) == 2
    assert main(command) == 0
    expected = mrp.run_study(data, ["liberal"], SMALL[1].split(","), [200], 2)["mean_error"]
    assert pd.read_parquet(out)["mean_error"].tolist() == pytest.approx(list(expected), abs=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--sizes", "1e3"], "not a list of sizes"),
        (["--questions", "absent"], "no question 'absent'"),
        (["--variants", "baseline+"], "not a variant part"),
        (["--questions", "trump_vote", "--sizes", "39000"], "Cannot sample 39,000"),
        (["--questions", "democrat", "--variants", "party"], "cannot be both"),
        (["--areas", "acs-2018"], "go with --survey"),
        (["--scheduler", "nonsense://127.0.0.1"], "No Dask scheduler"),
    ],
)
def test_bad_input_is_one_line_and_no_file(tmp_path, capsys, options, message):
    assert main(["study", "--dataset", "cces-2016", "--out", str(tmp_path / "x.csv"), *options])
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1 and not list(tmp_path.iterdir())
