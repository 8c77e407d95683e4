"""Every view of every built-in page, run from the entry point without a browser."""

import json
import re
from pathlib import Path

import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from streamlit.testing.v1 import AppTest

import mrp_core as mrp
from mrp_ui import text

APP = Path(__file__).parents[2] / "app.py"
SCALE = {"question": "ideology_scale", "size": "250"}
GROUP_VIEWS = ["maps", "overall", "within", "difference", "table"]
MODEL_VIEWS = ["coefficients", "effects", "check", "variants", "engines", "formula"]
VIEWS = [
    *(("explore", {"view": view}) for view in ["maps", "errors", "ranking", "trust", "formula"]),
    *(
        ("explore", SCALE | {"view": view})
        for view in ["maps", "errors", "answers", "table", "trust"]
    ),
    ("explore", SCALE | {"view": "answers", "family": "unordered"}),
    *(("groups", {"groups_view": view, "by": "age|education"}) for view in GROUP_VIEWS),
    *(("groups", {"groups_view": view, "by": "none"}) for view in GROUP_VIEWS),
    *(("groups", SCALE | {"groups_view": view}) for view in GROUP_VIEWS),
    *(("model", {"model_view": view}) for view in MODEL_VIEWS),
    *(("model", SCALE | {"model_view": view}) for view in MODEL_VIEWS[:4]),
    *(("model", SCALE | {"model_view": view, "family": "unordered"}) for view in MODEL_VIEWS[:4]),
    ("accuracy", {"repeats": "1", "variant": "party"}),
    *(("lesson", {"step": str(step)}) for step in range(1, 7)),
]


def open_page(name, **query):
    app = AppTest.from_file(APP, default_timeout=300).run()
    app.switch_page(f"pages/{name}.py").query_params.update(query)
    app.run()
    assert not app.exception
    return app


def figures(app):
    """The page's figures, through the validation that the product skips."""
    return [go.Figure(json.loads(chart.proto.spec)) for chart in app.get("plotly_chart")]


def numbers(app):
    return {metric.label: metric.value for metric in app.metric}


def reproduce(app):
    namespace = {}
    exec(app.code[-1].value, namespace)
    return namespace


@pytest.fixture(scope="module")
def data():
    return mrp.load_dataset("cces-2016")


@pytest.mark.parametrize(("name", "query"), VIEWS, ids=lambda value: str(value))
def test_each_view_draws_valid_figures_that_can_be_saved(name, query):
    app = open_page(name, **query)
    assert not app.error
    assert {key: app.query_params.get(key, value) for key, value in query.items()} == query
    drawn = figures(app)
    assert drawn or app.dataframe or {"formula", "engines"} & set(query.values())
    saves = [button.proto.label for button in app.get("download_button")]
    assert saves.count("Figure (HTML)") == saves.count("Data (CSV)") == len(drawn)


@pytest.mark.parametrize(
    "view", ["maps", "scatters", "unpolled", "won", "model", "effects", "groups", "table"]
)
@pytest.mark.parametrize("poll", ["9158", "all"])
def test_each_election_view(downloads, view, poll):
    app = open_page("election", election_view=view, poll=poll)
    assert not app.error and (figures(app) or app.dataframe)
    errors = [float(value.split()[0]) for value in list(numbers(app).values())[:3]]
    assert errors[2] < min(errors[:2])


def test_explore_opens_on_the_recommended_variant(data):
    app = open_page("explore")
    metrics = mrp.run_trial(data, "trump_vote", "recommended").metrics
    assert numbers(app)["Mean error"] == text.points(metrics["mean_error"])


@pytest.mark.parametrize(
    "query",
    [
        {"question": "liberal", "variant": "paired dpsp", "size": "500", "sample": "7"},
        SCALE | {"family": "unordered"},
    ],
)
def test_the_code_on_explore_gives_the_table_on_explore(query):
    app = open_page("explore", view="table", **query)
    shown = app.dataframe[0].value["estimate"].to_numpy()
    assert shown == pytest.approx(100 * reproduce(app)["table"]["estimate"].to_numpy())


def test_the_code_on_groups_gives_the_table_on_groups():
    app = open_page("groups", groups_view="table", answers="Liberal|Very liberal", **SCALE)
    shown = app.dataframe[0].value["estimate"].to_numpy()
    assert shown == pytest.approx(100 * reproduce(app)["table"]["estimate"].to_numpy())


def test_the_code_on_model_gives_the_coefficients_drawn():
    app = open_page("model")
    hover = " ".join(figures(app)[0].data[-1].hovertext)
    table = reproduce(app)["table"]
    assert all(f"{value:.3g}".replace("-", "−") in hover for value in table["estimate"])


def test_a_whole_variant_name_in_a_link_sets_the_controls():
    app = open_page("explore", variant="paired region dpsp")
    assert '"paired+region+dpsp"' in app.code[-1].value


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ({"question": "democrat", "variant": "party"}, "both the question and a cell variable"),
        ({"variant": "race_only", "terms": "income"}, "combines only with region"),
    ],
)
def test_an_unsupported_variant_says_why_and_keeps_the_controls(query, reason):
    app = open_page("explore", **query)
    assert reason in app.error[0].value
    assert app.selectbox(key="url-variant").value == query["variant"]


def test_a_data_set_that_cannot_be_had_says_so_and_offers_the_embedded_one(monkeypatch, data):
    def offline(name):
        if name != data.name:
            raise mrp.InputError("Connect to the internet")
        return data

    monkeypatch.setattr("mrp_ui.controls.load_dataset", offline)
    app = open_page("explore", dataset="lax-phillips")
    assert app.error[0].value == "Connect to the internet"
    assert len(figures(app.button[0].click().run())) == 2


def test_refitting_with_pymc_overlays_two_engines_that_agree():
    app = open_page("model", model_view="engines", variant="race_only", size="250")
    app.button[0].click().run()
    assert float(numbers(app)["Largest gap"].split()[0]) < 0.25
    for figure in figures(app):
        assert [trace.name for trace in figure.data if trace.name] == ["Fast", "PyMC"]


def test_a_difference_between_states_is_that_of_their_estimates(data):
    query = {"groups_view": "difference", "between": "areas", "first": "WY", "second": "CA"}
    estimates = mrp.run_trial(data, "trump_vote").table().set_index("state")["estimate"]
    expected = text.points(estimates["WY"] - estimates["CA"], signed=True)
    assert numbers(open_page("groups", **query))["Difference"] == expected


def test_the_lesson_sum_by_hand_is_the_state_estimate(data):
    app = open_page("lesson", step="4", state="WY")
    trial = mrp.run_trial(data, "trump_vote", "baseline+pres_vote")
    table = trial.fit.poststratify(trial.population, count="n", by="state").table()
    expected = table.set_index("state").loc["WY", "estimate"]
    assert numbers(app)["= MRP estimate"] == text.percent(expected)
    assert reproduce(app)["share"] == pytest.approx(expected, abs=1e-5)


def test_weighting_and_mrp_mend_the_lessons_skewed_sample():
    shown = numbers(open_page("lesson", step="2", skew="education", odds="8"))
    truth, raw, weighted, modelled = (float(value[:-1]) for value in shown.values())
    assert max(abs(weighted - truth), abs(modelled - truth)) < abs(raw - truth)


def test_mrp_misses_by_what_the_lessons_hidden_bias_implies():
    app = open_page("lesson", step="6", shy="0.5", polled="2000")
    truth = float(numbers(app)["Truth"][:-1]) / 100
    lower, upper = map(float, re.findall(r"[\d.]+", numbers(app)["MRP's 90% interval"]))
    among_those_who_answer = 0.5 * truth / (0.5 * truth + 1 - truth)
    assert (lower + upper) / 200 == pytest.approx(among_those_who_answer, abs=0.04)
    table = reproduce(app)["table"]
    covered = table["truth"].between(table["lower"] - 1e-6, table["upper"] + 1e-6).mean()
    assert numbers(app)["Coverage"] == text.percent(covered, 0)


NAMES = (
    "dataset question variant predictors terms size sample engine family view answers by "
    "groups_view first_map area between within first second model_view against check_by answer "
    "rivals refit step people poll_number skew odds state predictor shy polled"
)
# Words that mean something to one control and are nonsense to the rest.
WORDS = (
    "none all 0 -1 1e999 nan ² 99999999999999999999 4 250 race state|race WY difference within "
    "effects check trust answers party_scale dpsp|dpsp baseline+x +++ | <b>x</b> ../.."
)


@settings(max_examples=max(25, settings.default.max_examples // 4))
@given(
    st.sampled_from(["explore", "groups", "model", "lesson"]),
    st.dictionaries(
        st.sampled_from(NAMES.split()), st.sampled_from(WORDS.split()) | st.text(), min_size=8
    ),
)
def test_nonsense_in_a_url_still_gives_a_result(name, query):
    app = open_page(name, **query)
    assert not app.error and app.title and app.code
