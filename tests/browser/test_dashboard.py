"""The built-in pages as a visitor sees them."""

import io
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

import mrp_core as mrp
from benchmarks.browsing import serve
from mrp_ui import text

TITLES = {
    "explore": "Voted for Trump",
    "groups": "by group",
    "trends": "over time",
    "model": "the model",
    "accuracy": "Accuracy",
    "compare": "Compare",
    "election": "Elections",
    "lesson": "Wyoming",
    "your_data": "Your data",
}
NONSENSE = "dataset=%00&question=<b>&variant=+++&size=-1&sample=1e9&view=x&step=99&poll=0&repeats=²"


@pytest.fixture(scope="module")
def data():
    return mrp.load_dataset("cces-2016")


def query(visitor):
    return {key: values[0] for key, values in parse_qs(urlsplit(visitor.page.url).query).items()}


def test_the_bare_address_opens_on_fifty_states(visit, data):
    visitor = visit("/")
    table = mrp.run_trial(data, "trump_vote").table()
    assert visitor.areas_drawn() == [50, 2 * 50]
    (hatched,) = [trace["areas"] for trace in visitor.figures()[1] if trace["hatched"]] or [0]
    assert hatched == (table["respondents"] == 0).sum()
    error = (table["estimate"] - table["truth"]).abs().mean()
    assert visitor.numbers()["Mean error"] == text.points(error)


@pytest.mark.parametrize("name", TITLES)
def test_a_deep_link_with_nonsense_opens(visit, name, request):
    if name in ("election", "trends"):
        request.getfixturevalue("downloads")
    page = visit(f"/{name}?{NONSENSE}").page
    assert TITLES[name] in page.locator("h1").inner_text()
    assert page.get_by_test_id("stAlertContentError").count() == 0


def test_a_deep_link_to_a_fresh_server_has_the_navigation(visit):
    with serve() as fresh:
        page = visit("/your_data", address=fresh.address).page
        assert page.locator("h1").inner_text() == "Your data"
        assert page.get_by_text("Evaluate", exact=True).count() >= 1


def test_settings_live_in_the_url_and_carry_across_pages(visit):
    visitor = visit("/explore?size=500").select("Question", "Prays every day").click("DPSP")
    settings = query(visitor)
    assert settings["question"] == "prays_daily" and "dpsp" not in settings["predictors"]
    assert visit(visitor.page.url).numbers() == visitor.numbers()
    visitor.go("Lesson").go("Groups")
    assert query(visitor) == settings
    assert "Prays every day, by group" in visitor.text()


def test_a_figure_and_its_data_can_be_saved_and_the_figure_opens_offline(visit, data, tmp_path):
    visitor = visit("/explore").click("Save")
    saved = pd.read_csv(io.BytesIO(visitor.download("Data (CSV)").read_bytes()))
    expected = mrp.run_trial(data, "trump_vote").table()["estimate"]
    assert saved["estimate"].to_numpy() == pytest.approx(expected.to_numpy())
    file = tmp_path / "figure.html"
    file.write_bytes(visitor.download("Figure (HTML)").read_bytes())
    offline = visit(file.as_uri())
    offline.page.wait_for_selector(".shape-group path")
    assert offline.areas_drawn() == [50]


def test_groups_draws_a_map_for_each_race(visit, data):
    visitor = visit("/groups")
    assert visitor.areas_drawn() == [50] * 4
    assert all(race in visitor.text() for race in data.survey["race"].unique())


def test_model_names_every_group_sd(visit):
    visitor = visit("/model")
    assert int(visitor.numbers()["Effective draws"].replace(",", "")) >= 1000
    terms = {hover.split("</b>")[0][3:] for hover in visitor.figures()[1][-1]["hover"]}
    assert terms >= {"Sex", "Race", "Age", "Education", "State"}


@pytest.mark.usefixtures("nuts")
def test_cancelling_pymc_goes_back_to_the_fast_engine(visit):
    visitor = visit("/explore?size=all&variant=quad")
    before = visitor.numbers()
    visitor.page.get_by_text("PyMC", exact=True).click()
    visitor.page.get_by_role("progressbar").wait_for()
    visitor.click("Cancel")
    assert "engine" not in query(visitor) and visitor.numbers() == before


def test_a_cancelled_study_stays_stopped_until_asked_for_again(visit):
    visitor = visit("/accuracy?repeats=1&variant=state_all&size=100")
    visitor.page.evaluate("location.search = '?repeats=10&variant=state_all&size=10000'")
    visitor.page.get_by_role("progressbar").wait_for()
    assert "Cancelled" in visitor.click("Cancel").text()
    visitor.page.get_by_role("button", name="Start again").click()
    visitor.page.get_by_role("progressbar").wait_for()
    assert not visitor.click("Cancel").figures()


def test_escaped_labels_stay_text(visit, tmp_path):
    label = "1. *a* <b>b</b> ![c](d) $e$ :red[f] :smile: :material/home: www.g.test h@i.test -> `j`"
    script = tmp_path / "labels.py"
    script.write_text(
        f"import streamlit as st, mrp_ui.text\nst.markdown(mrp_ui.text.markdown({label!r}))",
        encoding="utf-8",
    )
    with serve(script) as server:
        visitor = visit("/", address=server.address)
        assert visitor.text().replace("\u2060", "").strip() == label
        assert visitor.page.locator("[data-testid=stMarkdown] p *").count() == 0


def test_accuracy_names_each_question_beside_the_baseline(visit, data):
    figures = visit("/accuracy?repeats=1").figures()
    titles = {data.questions[name].title for name in data.binary_questions}
    assert len(figures) == 3
    for traces in figures:
        named = {trace["name"]: trace["hover"] for trace in traces if trace["mode"] == "markers"}
        assert set(named) == {"Baseline", "Recommended"}
        assert {hover.split("</b>")[0][3:] for hover in named["Recommended"]} == titles


def test_election_hatches_the_two_states_that_nobody_polled(visit, downloads):
    visitor = visit("/election")
    assert visitor.areas_drawn() == [51] * 4
    assert [trace["areas"] for trace in visitor.figures()[0] if trace["hatched"]] == [2]
    assert visitor.numbers()["No pooling: mean error"] == "10.2 points"


def test_a_lesson_link_shows_what_the_teacher_sees(visit):
    teacher = visit("/lesson")
    first = teacher.figures()
    assert teacher.click("Draw a new poll").figures() != first
    teacher.click("Next: Skewed samples").click("Under-40s")
    student = visit(teacher.page.url)
    assert student.numbers() == teacher.numbers() and student.figures() == teacher.figures()


@pytest.mark.parametrize("name", ["explore", "lesson"])
def test_a_phone_in_the_dark_needs_no_sideways_scrolling(visit, name):
    page = visit(f"/{name}", width=390, height=800, theme="dark").page
    main = page.get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
    assert page.get_by_test_id("stPlotlyChart").first.bounding_box()["width"] > 330
