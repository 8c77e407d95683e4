"""Reports, workbooks and images hold the library's numbers."""

import io
import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mrp_core as mrp
from mrp_analysis.example import example_files
from mrp_core.errors import InputError
from mrp_ui.report.deliver import write_report
from mrp_ui.report.exhibits import exhibits_of, subject_of
from mrp_ui.report.images import draw

MARKUP = "</script><b>$1 or $2"


def example(name):
    return pd.read_csv(io.BytesIO(example_files()[name]))


def run(survey=None, **choices):
    survey = example("poll.csv") if survey is None else survey
    files = {"survey": survey, "population": example("population.csv")}
    return mrp.run_recipe(mrp.Recipe(**choices), **files)


def written(result, path):
    write_report(result, path)
    if path.suffix == ".xlsx":
        return pd.read_excel(path, None, engine="calamine")
    return path.read_text("utf-8").split("<body>")[-1]


@pytest.fixture(scope="module")
def poll():
    survey = example("poll.csv").assign(empty="Refused").replace({"Someone else": MARKUP})
    return run(survey, questions=["voted", "empty", "vote"])


def test_a_polls_workbook_has_every_question_and_names_the_one_that_failed(poll, tmp_path):
    sheets = written(poll, tmp_path / "poll.xlsx")
    np.testing.assert_allclose(sheets["Estimates"]["estimate"], poll.table()["estimate"])
    np.testing.assert_allclose(sheets["Overview"]["lower"], poll.overview()["lower"])
    assert list(sheets["Not fitted"]["question"]) == ["empty"]
    left_out = sheets["Rows left out"].groupby("question")["rows"].sum()
    assert left_out["vote"] == example("poll.csv")["vote"].isna().sum()


def test_a_polls_report_has_a_section_a_question_and_labels_stay_text(poll, tmp_path):
    report = written(poll, tmp_path / "poll.html")
    overview, *sections = report.split('<h2 id="question-')
    assert "<b>empty</b>" in overview and "<b>$" not in report
    for section, analysis in zip(sections, poll.analyses.values(), strict=True):
        share = f"{analysis.table([])['estimate'][0]:.1%}"
        assert share in overview and share in section
        figures = re.findall(r'<script type="application/json">(.*?)</script>', section)
        assert len(list(map(json.loads, figures))) == len(list(exhibits_of(analysis)))


def test_an_image_draws_the_estimates_where_they_are(poll):
    analysis = poll["voted"]
    axes = draw(list(exhibits_of(analysis))[-1], subject_of(analysis)).axes[0]
    dots = next(line for line in axes.lines if line.get_label() == "MRP estimate")
    names = [label.get_text() for label in axes.get_yticklabels()]
    drawn = {names[int(row)]: share for share, row in dots.get_xydata()}
    assert drawn == pytest.approx(analysis.table().set_index("state")["estimate"].to_dict())


def test_each_figure_is_saved_at_the_size_of_a_slide(poll, tmp_path):
    write_report(poll["vote"], tmp_path / "figures.zip")
    archive = zipfile.ZipFile(tmp_path / "figures.zip")
    assert len(archive.namelist()) == 4
    image = Image.open(archive.open(archive.namelist()[0])).convert("RGB")
    assert image.size == (1920, 1080)
    assert (np.asarray(image) == (0x41, 0xB6, 0xC4)).all(axis=2).mean() > 0.005


def test_answers_are_added_up_for_every_question_of_a_poll_in_every_file(tmp_path):
    survey = example("poll.csv").assign(again=lambda rows: rows["vote"][::-1].to_numpy())
    poll, answers = run(survey, questions=["vote", "again"]), ["Clinton", "Trump"]
    for ending in ("xlsx", "zip"):
        write_report(poll, tmp_path / f"poll.{ending}", answers)
    sheet = pd.read_excel(tmp_path / "poll.xlsx", "Answers added up", engine="calamine")
    for name, rows in sheet.groupby("question"):
        np.testing.assert_allclose(rows["estimate"], poll[name].table(answers=answers)["estimate"])
    names = zipfile.ZipFile(tmp_path / "poll.zip").namelist()
    assert sum("clinton-trump" in name for name in names) >= 2


@pytest.mark.parametrize("ending", ["xlsx", "zip", "html"])
def test_only_the_questions_that_have_the_answers_add_them_up(tmp_path, ending):
    survey = example("poll.csv").assign(liked=lambda rows: np.arange(len(rows)) % 2)
    poll, path = run(survey, questions=["liked", "vote"]), tmp_path / f"poll.{ending}"
    write_report(poll, path, ["Clinton", "Trump"])
    if ending == "xlsx":
        sheet = pd.read_excel(path, "Answers added up", engine="calamine")
        assert set(sheet["question"]) == {"vote"}
    elif ending == "zip":
        added_up = [name for name in zipfile.ZipFile(path).namelist() if "clinton-trump" in name]
        assert added_up and not any("liked" in name for name in added_up)
    else:
        assert path.read_text("utf-8").count("<h3>Clinton + Trump</h3>") == 1
    with pytest.raises(InputError, match="No question has all of 'Clinton', 'Bush'"):
        write_report(poll, path, ["Clinton", "Bush"])


def test_one_answer_given_as_text_is_not_read_letter_by_letter(poll, tmp_path):
    write_report(poll["vote"], tmp_path / "vote.html", "Trump")
    assert "T + r" not in (tmp_path / "vote.html").read_text("utf-8")


def test_an_unknown_ending_is_refused(poll, tmp_path):
    with pytest.raises(mrp.InputError, match=r"end its name with \.html"):
        write_report(poll, tmp_path / "report.pdf")


def test_a_trend_is_in_the_report_the_workbook_and_the_images(tmp_path):
    survey = example("poll.csv").assign(year=[2020, 2021, 2023] * 1000)
    survey["score"] = np.random.default_rng(1).normal(10 * (survey["year"] - 2000), 30).round(1)
    analysis = run(survey, question="score")
    change = mrp.change_between(analysis, 2020, 2023, by="state")
    sheets = written(analysis, tmp_path / "trend.xlsx")
    np.testing.assert_allclose(sheets["Change"]["estimate"], change["estimate"])
    assert list(sheets["Trend"]["year"]) == [2020, 2021, 2022, 2023]
    report, overall = written(analysis, tmp_path / "trend.html"), analysis.table([])["estimate"][0]
    assert overall == pytest.approx(230, abs=4) and f">{overall:.1f}<" in report
    assert all(part in report for part in ("Each state, by year", "Change from 2020 to 2023"))
    axes = draw(next(exhibits_of(analysis)), subject_of(analysis)).axes[0]
    np.testing.assert_allclose(axes.lines[0].get_xydata(), sheets["Trend"][["year", "estimate"]])


def test_named_waves_are_drawn_in_their_order():
    waves = pd.Categorical(["Spring", "Autumn"] * 1500, ["Spring", "Autumn"], ordered=True)
    analysis = run(example("poll.csv").assign(wave=waves), question="voted")
    axes = draw(list(exhibits_of(analysis))[1], subject_of(analysis)).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["Spring", "Autumn"]
    drawn = pd.DataFrame(axes.lines[0].get_xydata()).dropna().groupby(0)[1].mean()
    means = analysis.table().groupby("wave", observed=True)["estimate"].mean()
    np.testing.assert_allclose(drawn, means[["Spring", "Autumn"]], rtol=1e-5)


def test_an_elections_report_and_workbook_have_its_seats_and_its_closest_call(tmp_path):
    analysis = run(question="vote", election={"national_error": 0.03})
    sheets, seats = written(analysis, tmp_path / "seats.xlsx"), analysis.seats()
    pd.testing.assert_frame_equal(sheets["Seats"], seats, check_dtype=False)
    report = written(analysis, tmp_path / "seats.html")
    assert "3 across the nation" in report and f">{seats['estimate'][0]:.0f}<" in report
    shares = np.sort(analysis.estimates.means)
    closest = analysis.estimates.groups["state"][(shares[:, -1] - shares[:, -2]).argmin()]
    assert re.search(r"did not answer are different.*?<td[^>]*>(\w+)", report, re.S)[1] == closest
