"""The Your data page, from upload to download."""

import subprocess
import sys

import pandas as pd
import pytest

import mrp_core as mrp
from benchmarks.browsing import serve


@pytest.fixture
def example(tmp_path):
    mrp.write_example(tmp_path)
    return tmp_path


def pick(visitor, label, *options):
    """Add options to a multiselect."""
    for option in options:
        box = visitor.page.get_by_test_id("stMultiSelect").filter(has_text=label, visible=True)
        box.get_by_role("combobox").click()
        visitor.page.get_by_role("option", name=option, exact=True).click()
        visitor.page.keyboard.press("Escape")
        visitor.settle()
    return visitor


def start(visit, survey, question):
    visitor = visit("/your_data").upload("Survey file", survey)
    return visitor.click("Next: Question").select("Question", question)


def other_file(visitor, label):
    path = visitor.click("Other files").download(label)
    visitor.page.keyboard.press("Escape")
    return path


def estimates(visitor):
    return pd.read_csv(other_file(visitor, "Estimates (CSV)"))


def test_from_an_spss_file_to_a_report_whose_recipe_gives_the_same_numbers(visit, example):
    visitor = start(visit, example / "poll.sav", "vote: Vote for president")
    pick(visitor, "Counts as yes", "Trump").click("Next: Population")
    visitor.upload("Table of cells", example / "population.csv")
    visitor.upload("Table of area predictors", example / "states.csv")
    blank = pd.read_csv(example / "poll.csv")["vote"].isna().sum()
    assert f"Left out {blank} rows: vote is 'No answer'" in visitor.click("Next: Match").text()
    assert "(1|sex:race)" in visitor.click("Next: Model").click("sex × race").text()
    assert visitor.click("Next: Results").areas_drawn() == [50]

    on_page = estimates(visitor)
    other_file(visitor, "Recipe").replace(example / "saved.json")
    command = ["fit", "--recipe", example / "saved.json", "--out", example / "out.csv"]
    subprocess.run([sys.executable, "-m", "mrp_ui.cli", *command], check=True)
    pd.testing.assert_frame_equal(pd.read_csv(example / "out.csv"), on_page)

    report = visit(
        visitor.download("Download the report").replace(example / "report.html").as_uri()
    )
    report.page.wait_for_selector(".shape-group path")
    assert report.areas_drawn() == [50, 50]
    words = report.page.inner_text("body")
    assert f"{on_page['estimate'][0]:.1%}" in words
    assert all(part in words for part in ("Methods", "effective draws", "(1|sex:race)"))

    # Another visitor starts with nothing, and the recipe takes them straight to the same result.
    other = visit("/your_data")
    assert "poll.sav" not in other.text()
    other.upload("Saved recipe", example / "saved.json")
    other.upload("Survey file", example / "poll.sav").click("Next: Question")
    other.click("Next: Population").upload("Table of cells", example / "population.csv")
    other.upload("Table of area predictors", example / "states.csv")
    other.click("Next: Match").click("Next: Model").click("Next: Results")
    pd.testing.assert_frame_equal(estimates(other), on_page)


def test_the_example_in_every_view_and_with_every_kind_of_answer(visit):
    visitor = visit("/your_data").click("Try the example")
    assert visitor.areas_drawn() == [50]
    assert "Weighted mean" in visitor.numbers()
    assert len(visitor.click("By group").areas_drawn()) == 4
    assert "Effective draws" in visitor.click("Model checks").numbers()
    assert "Expected error" in visitor.click("How far can I trust this?").numbers()

    visitor.click("2 · Question").select("Kind of answer", "Turnout")
    visitor.select("Turnout", "voted").click("all adults").click("6 · Results")
    table = estimates(visitor)
    assert 0.2 < (table["estimate"] * table["population"]).sum() / table["population"].sum() < 0.35
    assert "Expected error" in visitor.numbers()

    visitor.click("2 · Question").select("Kind of answer", "An ordered").select(
        "Question", "ideology"
    )
    answers = estimates(visitor.click("6 · Results"))["category"]
    assert list(answers[:3]) == ["Very liberal", "Liberal", "Moderate"]
    assert "Expected error" in visitor.numbers()

    before = visitor.numbers()
    assert visitor.select("Answers to add up", "Moderate").numbers() != before
    assert visitor.page.url.endswith("/your_data")  # a survey's labels stay out of the history


def test_a_similar_label_waits_and_markup_stays_text(visit, example):
    label = "<img src=x> **b** [c](http://d.example)"
    pd.read_csv(example / "poll.csv").replace({"Other": label}).to_csv(
        example / "p.csv", index=False
    )
    visitor = start(visit, example / "p.csv", "voted").click("Next: Population")
    (example / "empty.csv").write_text("state,n\n", encoding="utf-8")
    assert "empty.csv has no rows" in visitor.upload("Table of cells", example / "empty.csv").text()
    visitor.upload("Table of cells", example / "population.csv").click("6 · Results")
    assert label in visitor.text().replace("\u2060", "")
    assert "1 label still to match" in visitor.click("4 · Match").text()
    assert label in visitor.text().replace("\u2060", "")
    assert visitor.page.get_by_test_id("stMain").locator("img, a[href*=example]").count() == 0
    assert "3,000 of 3,000 rows are used" in visitor.select("<img", "Other").text()
    visitor.page.get_by_role("button", name="Edit").nth(2).click()
    pick(visitor.settle(), "Levels of the population to merge", "Other")
    pick(visitor, "Levels of the population to merge", "Hispanic").click("Merge")
    assert "'race' is merged into 'Black', 'Other + Hispanic', 'White'" in visitor.text()


def test_a_typed_total_counts_without_enter(visit):
    visitor = visit("/your_data").click("Try the example").click("5 · Model")
    visitor.click("Calibrate to known totals")
    for total in ("40", "55"):
        visitor.page.get_by_label("Known overall share").fill(total)
        assert visitor.click("Next: Results").numbers()["MRP estimate, overall"] == f"{total}.0%"
        visitor.click("5 · Model")


def test_a_reload_asks_first(visit, example):
    visitor, asked = start(visit, example / "poll.csv", "voted"), []
    visitor.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    visitor.page.evaluate("setTimeout(() => location.reload())")
    assert "yes is 'Yes'" in visitor.settle().text()
    assert asked == ["beforeunload"]


def test_with_uploads_off_only_the_example_is_offered(visit):
    with serve(environment={"MRP_UPLOADS": "off"}) as server:
        visitor = visit("/your_data?own_view=nonsense", address=server.address)
        assert visitor.page.locator("input[type=file]").count() == 0
        assert visitor.click("Try the example").areas_drawn() == [50]
        assert visitor.page.locator("input[type=file]").count() == 0


def test_cces_2018_on_the_ready_population(visit, shared):
    visitor = start(visit, shared / "trial" / "cces2018.csv", "abortion").click("Next: Population")
    visitor.click("Use US adults, 2014-2018 (ACS)").click("6 · Results")
    assert visitor.areas_drawn() == [50]
    assert visitor.numbers()["Rows used"] == "59,810 of 59,810"
    large = estimates(visitor).query("respondents > 1500")
    assert (large["estimate"] - large["raw"]).abs().max() < 0.04


def test_cces_2010_with_ages_in_years_and_other_labels(visit, shared):
    visitor = start(visit, shared / "trial" / "cces2010.csv.gz", "lib_abortion")
    visitor.click("Next: Population").click("Use US adults, 2014-2018 (ACS)").click("Next: Match")
    assert "2-Year as Some college" in visitor.text()
    assert "state is 'DC', which the population does not cover" in visitor.text()
    assert visitor.click("6 · Results").areas_drawn() == [50]
    table = estimates(visitor).set_index("state")
    assert table["estimate"]["MA"] > table["estimate"]["UT"] + 0.2


def test_georgia_on_its_own_outlines(visit, shared):
    folder = shared / "trial" / "georgia-2016"
    visitor = start(visit, folder / "cces_GA.csv", "response").click("Next: Population")
    visitor.upload("Table of cells", folder / "acs_GA.csv").click("6 · Results")
    assert visitor.click("Upload outlines to see a map").areas_drawn() == []
    visitor.upload("Outlines", folder / "cd2016_GA.geojson").page.wait_for_selector(
        ".shape-group path"
    )
    assert visitor.settle().areas_drawn() == [14]
    both = estimates(visitor).merge(pd.read_csv(folder / "summ_GA.csv"), on="cd")
    assert (both["estimate"] - both["p_mrp_est"]).abs().mean() < 0.02
