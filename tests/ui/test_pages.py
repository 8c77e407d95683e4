"""Every view of every built-in page, run from the entry point without a browser."""

import base64
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrp_core as mrp
from mrp_ui import text
from tests.ui.visiting import (
    assert_its_figures_show_their_data,
    assert_its_python_gives_what_it_shows,
    figures,
    numbers,
    open_page,
    reproduce,
    rerun,
)

SCALE = {"question": "ideology_scale", "size": "250"}
ADDED_UP = SCALE | {"answers": "Very liberal|Liberal"}
GROUP_VIEWS = ["maps", "overall", "within", "difference", "table"]
MODEL_VIEWS = ["coefficients", "effects", "check", "variants", "engines", "formula"]
MODEL_VIEWS += ["priors", "sensitivity"]
VIEWS = [
    *(("explore", {"view": view}) for view in ["maps", "errors", "ranking", "trust", "formula"]),
    *(
        ("explore", ADDED_UP | {"view": view})
        for view in ["maps", "errors", "answers", "table", "trust"]
    ),
    ("explore", SCALE | {"view": "answers", "family": "unordered"}),
    *(("groups", {"groups_view": view, "by": "age|education"}) for view in GROUP_VIEWS),
    *(("groups", {"groups_view": view, "by": "none"}) for view in GROUP_VIEWS),
    *(("groups", ADDED_UP | {"groups_view": view}) for view in GROUP_VIEWS),
    *(("model", {"model_view": view}) for view in MODEL_VIEWS),
    *(("model", SCALE | {"model_view": view}) for view in MODEL_VIEWS[:4]),
    *(("model", SCALE | {"model_view": view, "family": "unordered"}) for view in MODEL_VIEWS[:4]),
    ("model", SCALE | {"family": "ordered_probit"}),
    ("model", SCALE | {"model_view": "priors"}),
    ("model", {"model_view": "effects", "variant": "spatial"}),
    ("groups", {"groups_view": "overall", "by": "party"}),
    ("groups", {"groups_view": "difference", "by": "race|age", "within": "CA"}),
    ("accuracy", {"repeats": "1", "variant": "party"}),
    ("accuracy", {"repeats": "1", "variant": "party", "accuracy_view": "table"}),
    *(("lesson", {"step": str(step)}) for step in range(1, 7)),
]

# A part of the file name of something that each view must show, by its tab.
CONTENT = {
    "maps": "mrp-estimate|^white|^18-29|^everyone",
    "errors": "estimate-against-truth",
    "ranking": "ranked",
    "trust": "overturning-the-calls",
    "answers": "every-answer-s-share",
    "table": "^(estimates|groups|accuracy)_",
    "overall": "each-group-overall",
    "within": "each-group-in",
    "difference": "-less-",
    "coefficients": "group-sds",
    "effects": "state-effects-against",
    "check": "could-the-model-have",
    "variants": "which-variant-best",
    "priors": "group-sds-prior-and-posterior",
    "sensitivity": "estimates-that-moved-most",
}


@pytest.fixture(scope="module")
def data():
    return mrp.load_dataset("cces-2016")


@pytest.mark.parametrize(("name", "query"), VIEWS, ids=lambda value: str(value))
def test_each_view_shows_what_its_python_gives_and_can_be_saved(name, query):
    app = open_page(name, **query)
    assert not app.error
    assert {key: app.query_params.get(key, value) for key, value in query.items()} == query
    drawn = figures(app)
    assert drawn or app.dataframe or {"formula", "engines"} & set(query.values())
    saves = [button.proto.label for button in app.get("download_button")]
    assert saves.count("Figure (HTML)") == saves.count("Data (CSV)") == len(drawn)
    for tab in CONTENT.keys() & {value for key, value in query.items() if key.endswith("view")}:
        assert any(re.search(CONTENT[tab], name) for name in app.saved)
    assert_its_figures_show_their_data(app)
    assert_its_python_gives_what_it_shows(app)
    assert all("cces-2016" in name for name in app.saved)
    on_screen = " ".join(
        [*(str(figure.layout) for figure in drawn), *(m.value for m in app.caption)]
    )
    assert not re.search(r"pres_vote|trump_2016|true_sd|pooled\(pres", on_screen)


def test_explore_opens_on_the_recommended_variant(data):
    app = open_page("explore")
    metrics = mrp.run_trial(data, "trump_vote", "recommended").metrics
    assert numbers(app)["Mean error"] == text.points(metrics["mean_error"])


def test_a_scales_metrics_are_for_the_answers_chosen(data):
    shown = numbers(open_page("explore", **ADDED_UP))
    table = mrp.run_trial(data, "ideology_scale", size=250).table()
    chosen = table[table["category"].isin(["Liberal", "Very liberal"])]
    totals = chosen.groupby("state")[["estimate", "truth"]].sum()
    assert shown["Mean error"] == text.points((totals["estimate"] - totals["truth"]).abs().mean())


def test_what_is_saved_names_its_question_answers_model_and_data():
    name = next(iter(open_page("explore", variant="region", sample="4", **ADDED_UP).saved))
    for part in (
        "ideology",
        "very-liberal-liberal",
        "region",
        "cces-2016-250-respondents-sample-4",
    ):
        assert part in name
    assert all("voted-for-trump_yes_" in name for name in open_page("explore").saved)


def test_changing_the_variant_leaves_the_predictors_on():
    app = open_page("explore")
    app.selectbox(key="url-variant").select("region")
    assert '"region+pres_vote+ideology+religious_conservative+dpsp"' in rerun(app).code[-1].value
    assert "Obama's 2012 vote" in app.sidebar.get("button_group")[0].options


def test_a_breakdown_by_party_refits_with_party():
    app = open_page("groups", groups_view="overall", by="party", size="2000")
    shares = app.dataframe[0].value.set_index("party")["estimate"]
    assert shares["Democrat"] < 12 and shares["Republican"] > 80
    assert "term for party" in app.caption[0].value


def test_a_group_that_a_state_lacks_is_named_and_not_swapped(data):
    app = open_page("groups", groups_view="difference", first="White", second="Black", within="GA")
    black = data.survey.query("state == 'GA' and race == 'Black'")["trump_vote"].count()
    assert any(f"of a population of {black:,}" in caption.value for caption in app.caption)
    app.selectbox(key="url-within").select("WY")
    assert "nobody in Black within WY" in rerun(app).info[0].value
    assert app.selectbox(key="url-second").value == "Black" and not numbers(app)


@pytest.mark.parametrize("within", ["HI", "VT", "ND", "MT"])
def test_a_gap_between_tiny_groups_lies_in_its_interval(within):
    query = {"question": "liberal", "size": "5000", "second": "White", "within": within}
    shown = numbers(open_page("groups", groups_view="difference", first="Hispanic", **query))
    words = f"{shown['Difference']} {shown['90% interval']}".replace("−", "-")
    gap, lower, upper = map(float, re.findall(r"-?[\d.]+", words))
    assert lower <= gap <= upper


def test_bands_are_in_order_within_a_state(data):
    app = open_page("groups", groups_view="within", by="race|age", area="WY")
    bands = list(figures(app)[0].layout.yaxis.ticktext)
    assert bands == sorted(bands) and len(bands) > 3


def test_accuracy_names_its_best_and_worst_questions_and_opens_on_the_variant():
    app = open_page("accuracy", repeats="1", accuracy_view="table")
    table = app.dataframe[0].value
    errors = table[table["variant"] == "Recommended"].set_index("question")["mean_error"]
    assert table["variant"].iloc[0] == "Recommended"
    words = " ".join(line.value for line in app.markdown).replace("\\", "")
    assert f"least on “{errors.idxmin()}" in words and f"greatest on “{errors.idxmax()}" in words
    assert "Mean error, points" in app.dataframe[0].proto.columns


def test_neighbours_and_past_vote_are_further_terms(data):
    app = open_page("explore", question="liberal")
    app.multiselect(key="url-terms").select("spatial").select("past_vote")
    assert rerun(app).query_params["terms"] in ("spatial|past_vote", "past_vote|spatial")
    formula = str(reproduce(app)["analysis"].fit.formula)
    assert "spatial(state)" in formula and "past_vote" in formula
    assert_its_python_gives_what_it_shows(app)


def test_the_trust_view_says_what_would_overturn_the_closest_call(data):
    app = open_page("explore", view="trust", response="0.5")
    shares = mrp.run_trial(data, "trump_vote").table().set_index("state")["estimate"]
    leads = (2 * shares - 1).abs()
    words = " ".join(line.value for line in app.markdown).replace("\\", "")
    assert f"for {leads.idxmin()}, with a lead of {text.points(leads.min())}" in words
    assert f"have to be {text.points(2 * leads.min())} smaller among non-respondents" in words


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

    monkeypatch.setattr("mrp_ui.downloads.load_or_explain", offline)
    app = open_page("explore", dataset="lax-phillips")
    assert app.error[0].value == "Connect to the internet"
    assert len(figures(app.button[0].click().run())) == 2


@pytest.mark.usefixtures("nuts")
def test_refitting_with_pymc_overlays_two_engines_that_agree():
    app = open_page("model", model_view="engines", variant="race_only", size="250")
    app.button[0].click()
    rerun(app)
    assert float(numbers(app)["Largest gap"].split()[0]) < 0.25
    for figure in figures(app):
        assert [trace.name for trace in figure.data if trace.name] == ["Fast", "PyMC"]
    assert_its_python_gives_what_it_shows(app)
    app.selectbox(key="url-question").select("liberal")
    assert not figures(rerun(app)) and app.button[0].label == "Refit with PyMC"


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


def test_the_lesson_says_which_poll_is_in_use_and_its_point_holds_on_average():
    def average(app, label):
        (metric,) = [metric for metric in app.metric if metric.label == label]
        return float(re.match(r"[\d.]+", metric.proto.delta_description)[0])

    plain, informed = (
        open_page("lesson", step="5", poll_number="5", predictor=name)
        for name in ("none", "pres_vote")
    )
    assert average(plain, "Shrinkage") < average(informed, "Shrinkage")
    assert average(plain, "Mean error") > average(informed, "Mean error")
    assert any("This is poll 5" in caption.value for caption in plain.caption)
    next(button for button in plain.button if button.label == "Back to poll 1").click()
    assert "poll_number" not in rerun(plain).query_params
    fair, biased = (open_page("lesson", step="6", shy=shy) for shy in ("1.0", "0.6"))
    assert average(biased, "Coverage") < 50 and 84 <= average(fair, "Coverage") <= 96


@pytest.mark.parametrize("people", ["100", "all"])
def test_every_arrow_of_the_lesson_is_on_its_axis(people):
    (figure,) = figures(open_page("lesson", step="3", people=people))
    low, high = (10**end for end in figure.layout.xaxis.range)
    places = np.frombuffer(base64.b64decode(figure.data[-1].x["bdata"]))
    assert low < places.min() and places.max() < high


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
    "priors prior response "
    "rivals refit step people poll_number skew odds state predictor shy polled"
)
# Words that mean something to one control and are nonsense to the rest.
WORDS = (
    "none all 0 -1 1e999 nan ² 99999999999999999999 4 250 race state|race WY difference within "
    "effects check priors trust answers party_scale dpsp|dpsp baseline+x +++ | <b>x</b> ../.."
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
