"""Every view of the Compare page, on ordinary and on threadbare studies."""

import json
from pathlib import Path

import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

import mrp_core as mrp
from mrp_core.errors import InputError
from mrp_core.own.reading import open_table
from mrp_core.study.results import check_saved
from mrp_ui.compare.studies import SAVED_ENDINGS
from mrp_ui.export import table_bytes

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
    name = f"study{ending}"
    return check_saved(open_table(name, table_bytes(runs, ending)).to_frame(), name)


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


@pytest.mark.parametrize("ending", SAVED_ENDINGS)
def test_a_saved_study_gives_the_same_comparison(runs, ending):
    again = mrp.compare_variants(reopened(runs, ending))["difference"].tolist()
    assert again == pytest.approx(mrp.compare_variants(runs)["difference"].tolist())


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
