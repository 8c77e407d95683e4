"""Every view of the Compare page, on ordinary and on threadbare studies."""

import json
from pathlib import Path

import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

import mrp_core as mrp
from mrp_analysis.study.results import open_saved
from mrp_core.errors import InputError
from mrp_ui.export import ENDINGS, table_bytes

APP = Path(__file__).parents[2] / "app.py"
VIEWS = [
    ({"show": "difference", "metric": "shrinkage"}, 1),
    ({"show": "often", "metric": "congruence"}, 1),
    ({"show": "topic", "metric": "correlation"}, 1),
    ({"show": "spread", "metric": "incongruence"}, 1),
    ({"compare": "claims"}, 0),
    ({"compare": "sizes"}, 3),
    ({"compare": "coverage"}, 2),
    ({"compare": "measures"}, 2),
    ({"compare": "groups"}, 1),
]


@pytest.fixture(scope="module")
def runs():
    data = mrp.load_dataset("cces-2016")
    questions, variants = ["liberal", "democrat", "prays_daily"], ["baseline", "recommended+party"]
    return mrp.run_study(
        data, questions, variants, [250, 1000], 2, intervals=True, groups="sex", workers=1
    )


def reopened(runs, ending=".csv"):
    return open_saved(f"study{ending}", table_bytes(runs, ending))


def show(runs, query):
    app = AppTest.from_file(APP, default_timeout=120).run()
    app.session_state["compare.runs"] = runs
    app.switch_page("pages/compare.py").query_params.update(query)
    assert not app.run().exception
    return app


@pytest.mark.parametrize(("query", "count"), VIEWS)
def test_each_view_draws_a_saved_study(runs, query, count):
    app = show(reopened(runs), query)
    figures = [go.Figure(json.loads(chart.proto.spec)) for chart in app.get("plotly_chart")]
    assert len(figures) == count and not app.error and not app.info
    if query.get("compare") == "coverage":
        coverage = runs.query("variant == 'baseline' and size == 1000")["coverage"].mean()
        assert app.metric[0].value == f"{coverage:.1%}"


@pytest.mark.parametrize("query", [query for query, _ in VIEWS])
def test_each_view_survives_a_threadbare_study(runs, query):
    one_sample = runs[:4].assign(correlation=None, topic="")
    for threadbare in (one_sample, runs[:1], runs[2:3], runs.assign(mean_error=None)):
        assert "Your study" in show(reopened(threadbare), query).caption[-1].value


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_saved_study_gives_the_same_comparison(runs, ending):
    again = mrp.compare_variants(reopened(runs, ending))["difference"].tolist()
    assert again == pytest.approx(mrp.compare_variants(runs)["difference"].tolist())


def test_a_version_1_study_still_opens():
    """This stands for the files that users have saved: never edit it."""
    saved = (
        "question,variant,size,sample,mean_error,median_error,correlation,congruence,shrinkage,"
        "true_sd,estimate_sd,incongruence,status,problem,topic,dataset,seed,engine,format\n"
        "q,baseline,1000,1,0.05,0.04,0.5,0.9,0.6,0.1,0.06,0.01,ok,,Religion,mine.csv,1,fast,1\n"
        "q,region,1000,1,0.03,0.02,0.7,0.9,0.8,0.1,0.08,0.01,ok,,Religion,mine.csv,1,fast,1\n"
    )
    ranked = mrp.compare_variants(open_saved("old.csv", saved.encode())).set_index("variant")
    assert ranked.loc["region", "difference"] == pytest.approx(-0.02)


@pytest.mark.parametrize("content", [b"", b"{", b"3", b"[1, 2]", b'{"a": {"b": [1]}}'])
def test_other_json_is_refused(content):
    with pytest.raises(InputError, match=r"other\.json"):
        open_saved("other.json", content)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda runs: runs.drop(columns="size"), "no column 'size'"),
        (lambda runs: runs.assign(mean_error="big"), "'big' in column 'mean_error'"),
        (lambda runs: runs.assign(sample=1), "more than once"),
        (lambda runs: runs.assign(format=2), "later release"),
    ],
)
def test_a_damaged_study_is_refused(runs, change, message):
    with pytest.raises(InputError, match=message):
        reopened(change(runs))
