"""`responsiveness`, against known slopes, other programs and awkward tables."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import mrp_core as mrp
from benchmarks import policy
from mrp_analysis.policy.sampler import polya_gamma
from mrp_data.geography.states import STATE_NAMES


@pytest.fixture(scope="module")
def trial(cces):
    return mrp.run_trial(cces, "trump_vote")


@pytest.fixture(scope="module")
def laws(trial):
    table, random = trial.table().astype({"state": str}), np.random.default_rng(0)
    law = random.binomial(1, expit(20 * (table["truth"] - table["truth"].mean())))
    return table[["state", "truth"]].assign(law=law, noise=random.normal(size=len(table)))


@pytest.fixture(scope="module")
def plain(trial, laws):
    return mrp.responsiveness(trial.estimates, laws, "law")


def test_it_finds_known_slopes_and_none_where_there_is_none(cces):
    random, runs = np.random.default_rng(1), []
    for sample, question in enumerate(["trump_vote", "born_again", "prays_daily"] * 2, 201):
        trial = mrp.run_trial(cces, question, sample=sample)
        truth = trial.table().set_index("state")["truth"]
        for kind, slope in ((kind, slope) for kind in policy.KINDS for slope in (0, 2)):
            result = mrp.responsiveness(
                trial.estimates, **policy.simulate(kind, slope, truth, random)
            )
            runs.append(result.table().iloc[0].to_dict() | {"slope": slope})
    runs = pd.DataFrame(runs)
    assert runs.groupby("slope")["estimate"].median().tolist() == pytest.approx([0, 2], abs=0.4)
    assert runs.eval("lower < slope < upper").mean() > 0.8


def test_it_agrees_with_the_joint_model_in_pymc(nuts):
    both = policy.against_pymc("born_again", "religious_conservative + (1|state)", 2000, 2)
    gaps = (both.loc["ours"] - both.loc["pymc"]).abs() / both.loc["pymc", "std"]
    assert gaps[["std", "50%"]].max() < 0.25
    assert gaps[["5%", "95%"]].max() < 0.5


@pytest.mark.parametrize(("trials", "linear"), [(1, 0.0), (2, -3.0), (50, 12.0)])
def test_polya_gamma_draws_match_their_whole_series(trials, linear):
    random = np.random.default_rng(2)
    ours = [polya_gamma(float(trials), linear, random) for _ in range(5000)]
    divisors = 2 * np.pi**2 * (np.arange(1000) + 0.5) ** 2 + linear**2 / 2
    theirs = random.standard_gamma(trials, (5000, 1000)) @ (1 / divisors)
    points = [0.1, 0.5, 0.9]
    assert np.quantile(ours, points) == pytest.approx(np.quantile(theirs, points), rel=0.06)


def test_the_senates_true_slopes_match_and_the_shortcuts_flatten_them(lax_phillips):
    """The slopes to match are from an ordinary logistic regression."""
    senate, ratios = mrp.load_dataset("senate-109"), []
    for bill, slope in {"iraq.timetable.yes": 4.0, "capgain.cut": 3.0, "minwage": 4.9}.items():
        trial = mrp.run_trial(lax_phillips, bill, size=5000)
        result = mrp.responsiveness(trial.estimates, senate.survey, bill)
        slopes = result.compare(trial.table()).set_index("method")["estimate"]
        assert slopes["truth"] == pytest.approx(slope, rel=0.05)
        ratios.append(slopes / slope)
    ratios = pd.DataFrame(ratios).median()
    assert ratios["raw"] < ratios["draws"] < 0.6 < ratios["joint"] < 1.6


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda laws: laws[::-1],
        lambda laws: laws.assign(state=laws["state"].str.lower()),
        lambda laws: laws.assign(State=laws["state"].map(STATE_NAMES)).drop(columns="state"),
        lambda laws: laws.assign(law=laws["law"].map({1: "Yea", 0: "NAY"})),
        lambda laws: pd.concat([laws] * 4),  # a law listed for each of four years is one law
    ],
)
def test_the_way_a_table_is_written_changes_nothing(trial, laws, plain, rewrite):
    result = mrp.responsiveness(trial.estimates, rewrite(laws), "law")
    pd.testing.assert_frame_equal(result.table(), plain.table())


def test_counts_and_single_votes_agree(trial, laws):
    single = pd.concat([laws, laws.assign(law=(laws["truth"] > 0.45).astype(int))])
    counts = single.groupby("state")["law"].agg(["sum", "size"]).reset_index()
    pd.testing.assert_frame_equal(
        mrp.responsiveness(trial.estimates, counts, "sum", "size").table(),
        mrp.responsiveness(trial.estimates, single, "law").table(),
    )
    assert "taken as an amount" in mrp.responsiveness(trial.estimates, counts, "sum").notes[0]


def test_congruence_is_the_share_of_laws_on_the_majoritys_side(cces, laws):
    known = mrp.run_trial(cces, "trump_vote", size=25_000).estimates
    result = mrp.responsiveness(known, laws, "law")
    _, lower, upper = result.table().set_index("term").loc["congruence"]
    assert lower <= (laws["law"] == (laws["truth"] > 0.5)).mean() <= upper < lower + 0.15
    assert result.areas()["congruence"].mean() == pytest.approx(result.draws["congruence"].mean())


def test_a_continuous_outcome_is_in_its_own_units(trial, laws):
    spending = laws.assign(spent=1e6 + 5e4 * laws["truth"])
    terms = mrp.responsiveness(trial.estimates, spending, "spent").table().set_index("term")
    assert terms["estimate"].tolist() == pytest.approx([5e3, 1.025e6], rel=0.2)
    assert terms.loc["intercept", "lower"] < 1.025e6 < terms.loc["intercept", "upper"]


def test_separation_leaves_the_slope_finite_and_above_zero(trial, laws):
    result = mrp.responsiveness(trial.estimates, laws.assign(law=laws["truth"] > 0.45), "law")
    assert 0 < result.table()["lower"][0] < result.table()["upper"][0] < 30
    assert np.isfinite(result.compare(trial.table())["upper"]).all()


def test_a_useless_predictor_widens_the_interval(cces, trial, laws, plain):
    areas = cces.areas.assign(useless=np.random.default_rng(3).normal(size=len(cces.areas)))
    fit = mrp.fit("trump_vote ~ useless + (1|state)", trial.sample, areas=areas)
    weak = mrp.responsiveness(fit.poststratify(trial.population, by="state"), laws, "law")
    assert weak.draws["opinion"].std() > 1.5 * plain.draws["opinion"].std()
    assert "includes zero" in weak.verdict and plain.verdict == "Policy rises as opinion rises."


def test_a_survey_that_hardly_tells_areas_apart_earns_a_caution(cces, laws):
    estimates = mrp.run_trial(cces, "fears_races").estimates
    assert "accounts for only" in repr(mrp.responsiveness(estimates, laws, "law"))


def test_areas_and_rows_with_no_policy_are_counted(trial, laws):
    few = laws[:10].assign(law=laws["law"].mask(laws.index < 2))
    result = mrp.responsiveness(trial.estimates, few, "law")
    assert [note.rpartition(" ")[2] for note in result.notes] == ["2.", "42."]
    assert list(result.areas()["state"]) == list(laws["state"][2:10])


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({"state": lambda t: t["state"].replace("TX", "Guam")}, {}, "'Guam'.*no estimate"),
        ({"law": lambda t: t["law"].mask(t.index > 6)}, {}, "for 7 areas"),
        ({"law": 1}, {}, "same in every row"),
        ({"law": lambda t: t["law"] + 1}, {}, "unclear which is yes"),
        ({"law": lambda t: t["law"].mask(t.index < 3, 9)}, {}, "'9'.*no answer"),
        ({"law": lambda t: t["noise"].mask(t.index < 2, -999)}, {}, "'-999'.*no answer"),
        (
            {"noise": lambda t: t["noise"].mask(t.index < 2, -999)},
            {"controls": "noise"},
            "control 'noise' has '-999'",
        ),
        ({"n": 0}, {"trials": "n"}, "out of 0 in 'n'"),
        ({}, {"controls": "state"}, "49 terms"),
        ({"twin": lambda t: 2 * t["noise"]}, {"controls": ["noise", "twin"]}, "repeats"),
        ({"noise": lambda t: t["noise"].mask(t.index == 4)}, {"controls": "noise"}, "row 5"),
    ],
)
def test_a_table_that_could_mislead_is_refused(trial, laws, change, options, words):
    with pytest.raises(mrp.InputError, match=words):
        mrp.responsiveness(trial.estimates, laws.assign(**change), "law", **options)
