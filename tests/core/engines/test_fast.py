"""The fast engine against answers worked out another way."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.linalg import toeplitz
from scipy.special import expit, softmax

import mrp_core as mrp
from benchmarks.coverage import FEATURES, cover, simulate_feature
from benchmarks.simulation import simulate
from mrp_core import parallel
from mrp_core.engines import fast, tuning
from mrp_core.engines.fast import cholesky
from mrp_core.engines.fast.gaussian import Gaussian
from mrp_core.engines.fast.pattern import find_pattern
from mrp_core.engines.fast.proposal import Proposal, ShapedProposal
from mrp_core.engines.mixing import chain_statistics
from mrp_core.model import priors


@pytest.fixture(params=["defaults", "skewed draws", "exact sampler"])
def each_sampler(request, monkeypatch):
    if request.param == "skewed draws":
        monkeypatch.setattr(tuning, "SKEW_MISFIT", -1)
        monkeypatch.setattr(tuning, "NO_SKEW_MISFIT", -1)
    if request.param == "exact sampler":
        monkeypatch.setattr(fast, "sample_by_importance", lambda *arguments: None)


def exact_posterior(yes, trials):
    """For y ~ (1|g), by quadrature: a grid of logits and each group's posterior on it."""
    logits, sds = np.linspace(-20, 20, 1601), np.geomspace(0.012, 25, 160)
    likelihood = stats.binom.pmf(np.c_[yes], np.c_[trials], expit(logits))
    posterior = np.zeros(likelihood.shape)
    for sd in sds:
        spread = toeplitz(stats.norm.pdf(logits - logits[0], 0, sd) + 1e-150)
        spread /= spread.sum(axis=1, keepdims=True)
        evidence = np.maximum(likelihood @ spread.T, 1e-300)
        prior = stats.t.pdf(sd / priors.GROUP_SD_SCALE, priors.GROUP_SD_DEGREES) * sd
        joint = prior * stats.norm.pdf(logits, 0, priors.INTERCEPT_SD) * evidence.prod(axis=0)
        posterior += ((joint / evidence) @ spread) * likelihood
    return expit(logits), posterior / posterior.sum(axis=1, keepdims=True)


HARD_CASES = {
    "ordinary": ([12, 30, 4, 55, 9], [30, 50, 20, 100, 10]),
    "all yes": ([40, 25, 60, 5], [40, 25, 60, 5]),
    "1% yes": ([0, 1, 0, 7, 2], [100, 200, 50, 500, 150]),
    "50 respondents": ([1, 0, 9, 3, 2, 8], [2, 3, 20, 10, 5, 10]),
    "one level": ([20], [60]),
    "as strong as party": ([6, 150, 392], [400, 300, 400]),
    "unanimous but for one level": ([5, 30, 20, 4], [40, 30, 20, 4]),
}


@pytest.mark.parametrize("case", HARD_CASES)
def test_matches_quadrature(case, each_sampler):
    yes, trials = HARD_CASES[case]
    survey = pd.DataFrame({"g": range(len(yes)), "y": yes, "n": trials})
    fit = mrp.fit("y ~ (1|g)", survey, trials="n")
    table = fit.poststratify(survey, by="g").table()

    shares, posterior = exact_posterior(yes, trials)
    mean = posterior @ shares
    sd = np.sqrt(posterior @ shares**2 - mean**2)
    width = [
        np.diff(np.interp([0.05, 0.95], row.cumsum() - row / 2, shares))[0] for row in posterior
    ]
    assert fit.diagnostic.effective_draws >= 1000
    assert (np.abs(table.estimate - mean) / sd).max() < 0.2
    np.testing.assert_allclose(table.upper - table.lower, width, rtol=0.2)


def test_skew_that_adds_up_over_many_groups_is_weighed_exactly():
    # Each group's evidence is independent given the intercept and the SD, so a grid is exact.
    rng, trials = np.random.default_rng(3), 30
    yes = rng.binomial(trials, expit(rng.normal(-1, 0.55, 3000)))
    survey = pd.DataFrame({"g": range(len(yes)), "y": yes, "n": trials})
    fit = mrp.fit("y ~ (1|g)", survey, trials="n")
    assert fit.diagnostic.method == "importance sampling"

    nodes, masses = np.polynomial.hermite_e.hermegauss(60)
    intercept, sd = np.meshgrid(np.linspace(-1.1, -0.9, 60), np.linspace(0.47, 0.63, 60))
    shares = expit(intercept.reshape(-1, 1, 1) + sd.reshape(-1, 1, 1) * nodes)
    joint = masses * stats.binom.pmf(np.c_[: trials + 1], trials, shares)
    log_grid = np.log(joint.sum(axis=2)) @ np.bincount(yes, minlength=trials + 1)
    squares = (sd.ravel() / priors.AREA_SD_SCALES[0]) ** 2 / 2
    log_prior = stats.f.logpdf(squares, 2, priors.AREA_SD_DEGREES) + np.log(sd.ravel())
    grid = softmax(log_grid + log_prior)
    mean, square = (grid @ ((joint * shares**k).sum(axis=2) / joint.sum(axis=2)) for k in (1, 2))
    table = fit.poststratify(survey, by="g").table()
    spread = np.sqrt(square - mean**2)[yes]
    assert abs(((table.estimate - mean[yes]) / spread).mean()) < 0.005
    assert (table.sd / spread).mean() == pytest.approx(1, abs=0.005)
    assert fit.group_sds().estimate[0] == pytest.approx(grid @ sd.ravel(), abs=0.0015)


def test_a_shaped_proposal_has_the_density_that_it_draws_from():
    rng = np.random.default_rng(0)
    base = Proposal.first_guess(np.array([0.1, 0.3]), np.array([0.5, 0.25]))
    pilot = base.draw(320, rng)
    shaped = ShapedProposal(
        base, pilot, stats.gamma.logpdf(pilot, 3, 0, 0.1).sum(0), np.full(320, 1 / 320)
    )
    sds = shaped.draw(40_000, rng)
    ratios = np.exp(stats.gamma.logpdf(sds, 3, 0, 0.1).sum(axis=0) - shaped.log_density(sds))
    assert ratios.mean() == pytest.approx(1, abs=0.01)


def test_collinear_predictors_share_the_effect():
    world = simulate(6, respondents=4000, group_sd=0.5)
    areas = world.areas.assign(twin=2 * world.areas.x)
    one, both = (
        mrp.fit(formula, world.survey, areas=areas)
        .poststratify(world.population, by="area")
        .table()
        for formula in (world.formula, world.formula + " + twin")
    )
    assert (np.abs(one.estimate - both.estimate) / one.sd).max() < 0.2


def test_huge_counts_give_the_binomial_answer():
    survey = pd.DataFrame({"g": ["a", "b"], "y": [3e7, 6e7], "n": [1e8, 1e8]})
    table = mrp.fit("y ~ (1|g)", survey, trials="n").poststratify(survey, by="g").table()
    np.testing.assert_allclose(table.estimate, [0.3, 0.6], atol=1e-5)
    np.testing.assert_allclose(table.sd, np.sqrt([0.21e-8, 0.24e-8]), rtol=0.1)


def test_a_poor_approximation_is_repaired_and_says_so():
    survey = pd.DataFrame({"g": range(60), "y": [0, 6, 0, 6, 3] * 12, "n": 6})
    diagnostic = mrp.fit("y ~ (1|g)", survey, trials="n").diagnostic
    assert "exact sampler" in diagnostic.repair
    assert diagnostic.repair in diagnostic.verdict
    assert diagnostic.effective_draws >= 1000
    assert diagnostic.rhat < 1.02


@pytest.mark.parametrize(
    ("kind", "datasets"),
    [
        *(("binary", 150), ("ordered", 40), ("ordered_probit", 40), ("unordered", 40)),
        *((feature, 120) for feature in FEATURES),
    ],
)
def test_intervals_cover_truth_simulated_from_the_prior(kind, datasets):
    covered = pd.Series([cover(seed, kind)["covered"] for seed in range(16, 16 + datasets)])
    assert abs(covered.mean() - 0.9) < 3 * covered.sem() < 0.08


def test_both_samplers_share_variance_alike_between_an_area_and_its_neighbours(monkeypatch):
    world, options = simulate_feature(2, "spatial")
    weighed = mrp.fit(world.formula, world.survey, draws=6400, **options)
    monkeypatch.setattr(fast, "sample_by_importance", lambda *arguments: None)
    chains = mrp.fit(world.formula, world.survey, draws=6400, **options)
    assert weighed.posterior.chains < chains.posterior.chains
    ours, theirs = chains.group_sds(), weighed.group_sds()
    assert (abs(ours.estimate - theirs.estimate) < 0.08 * theirs.sd).all()


def test_mean_only_matches_the_full_posterior_and_offers_no_intervals():
    world = simulate(7, respondents=1000, areas=60, group_sd=0.3)
    full, quick = (
        mrp.fit(world.formula, world.survey, areas=world.areas, mean_only=mean_only).poststratify(
            world.population, by="area"
        )
        for mean_only in (False, True)
    )
    assert (np.abs(quick.table().estimate - full.table().estimate) / full.table().sd).max() < 0.25
    assert quick.table().lower.isna().all()
    with pytest.raises(mrp.InputError, match="mean-only"):
        quick.probability_above()


def test_the_seed_alone_decides_the_draws_even_under_threads():
    world = simulate(8, group_sd=0.4)

    def draws(seed):
        return mrp.fit(
            world.formula, world.survey, areas=world.areas, seed=seed
        ).posterior.parameters

    with ThreadPoolExecutor(4) as pool:
        first, other, *again = pool.map(draws, [1, 2, 1, 1, 1, 1])
    assert all(np.array_equal(first, repeat) for repeat in again)
    assert not np.array_equal(first, other)


def test_the_number_of_cores_changes_no_draw(monkeypatch):
    world = simulate(8, "unordered", respondents=2000, areas=150, group_sd=0.4)
    monkeypatch.setattr(parallel, "_WORTH_A_THREAD", 1)

    def draws(cores):
        monkeypatch.setattr(parallel, "CORES", cores)
        fit = mrp.fit(world.formula, world.survey, areas=world.areas, family="unordered")
        return fit.poststratify(world.population, by="area").values

    assert np.array_equal(draws(1), draws(4))


@pytest.mark.parametrize(
    ("family", "more"), [("binary", ""), ("unordered", ""), ("unordered", " + walk(group2)")]
)
def test_a_shared_factor_gives_the_gaussian_that_a_whole_one_does(family, more, monkeypatch):
    world = simulate(3, family, respondents=3000, areas=60, group_sd=0.5)
    fit = mrp.fit(world.formula + more, world.survey, areas=world.areas, family=family, draws=400)
    size, rng = fit.model.size, np.random.default_rng(0)
    sds = np.exp(rng.uniform(-5, 1, (len(fit.model.learned), 16)))
    point, slope = fit.posterior.parameters[:, :16] * 1.0, rng.normal(size=(size, 16))

    def describe(least_leaves):
        monkeypatch.setattr(tuning, "LEAST_LEAVES", least_leaves)
        conditional = Gaussian(fit.model).given(sds)
        noise, marginal = conditional.noise_at(point), conditional.log_marginal()
        np.testing.assert_allclose(conditional.parameters_at(noise), point, atol=1e-3)
        pull = np.linalg.norm(conditional.noise_gradient(0 * point, slope), axis=0)
        summary = (marginal - marginal[0], np.linalg.norm(noise, axis=0), pull)
        return type(conditional.factor), conditional.parameters_at(0 * noise), summary

    (shared, ours, summary), (whole, theirs, expected) = describe(1), describe(10**9)
    assert shared is not whole
    np.testing.assert_allclose(ours, theirs, atol=3e-3)
    np.testing.assert_allclose(summary, expected, rtol=2e-3, atol=0.05)


@given(st.integers(0, 10**6), st.sampled_from([(20, 9, 1), (5000, 90, 2048)]))
def test_sparse_factor_solves_like_a_dense_one(seed, scale):
    cells, levels, draws = scale  # the larger takes several panels
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, levels, 3)
    positions = (rng.integers(0, sizes, (cells, 3)) + sizes.cumsum() - sizes).astype(np.uint32)
    size, values, weights = sizes.sum(), rng.normal(size=(cells, 3)), rng.random((cells, 1, 1))
    pattern = find_pattern(positions, size, np.empty((0, 2), int), np.empty(0, int))
    entries, right, axes = np.zeros(len(pattern.rows)), np.zeros(size), np.zeros(3, np.uint32)
    cholesky.assemble(pattern, values, axes, weights, np.ones((cells, 1)), entries, right)
    solved = right[:, None].repeat(draws, axis=1)
    factor = cholesky.factorise(pattern, entries, 0 * entries, np.full((size, draws), 0.5), solved)
    factor.solve_upper(solved)

    design = np.zeros((cells, size))
    np.put_along_axis(design, positions.astype(int), values, axis=1)
    precision = design.T * weights.ravel() @ design + np.eye(size) / 2
    expected = np.linalg.solve(precision, design.sum(axis=0))
    np.testing.assert_allclose(solved[:, -1], expected[pattern.order], atol=1e-9)


@pytest.mark.parametrize("correlation", [0.0, 0.5, 0.8])
def test_effective_draws_match_the_autoregressive_formula(correlation):
    series = np.random.default_rng(0).normal(size=(1, 32, 2000))
    for draw in range(1, 2000):
        series[..., draw] += correlation * series[..., draw - 1]
    effective, rhat = chain_statistics(series, series[:0])
    assert effective == pytest.approx(64_000 * (1 - correlation) / (1 + correlation), rel=0.12)
    assert rhat < 1.01
    series[0, 0] += 10
    assert chain_statistics(series, series[:0])[1] > 1.02


@pytest.mark.parametrize("fault", ["none", "drift", "unequal variance", "one chain apart"])
def test_rhat_is_arvizs(fault):
    from arviz_stats.base import array_stats

    chains = np.random.default_rng(1).normal(size=(3, 32, 51))
    chains[0] += np.linspace(-0.7, 0.7, 51) * (fault == "drift")
    chains[1, :16] *= 4 if fault == "unequal variance" else 1
    chains[2, 0] += 3 * (fault == "one chain apart")
    rhat = chain_statistics(chains, chains[:0])[1]
    assert rhat == pytest.approx(array_stats.rhat(chains).max(), abs=1e-3)  # ArviZ averages ties
    assert (rhat > 1.02) == (fault != "none")


def test_few_draws_are_no_reason_for_the_exact_sampler_to_fail():
    survey = pd.DataFrame({"g": range(60), "y": [0, 6, 0, 6, 3] * 12, "n": 6})
    assert "Hamiltonian" in mrp.fit("y ~ (1|g)", survey, trials="n", draws=400).diagnostic.method


def test_fits_to_different_data_are_independent_under_one_seed():
    population = pd.DataFrame({"area": range(25), "n": 1})
    first, second = (
        mrp.fit("y ~ (1|area)", pd.DataFrame({"area": range(20), "y": yes, "n": 50}), trials="n")
        .poststratify(population, by="area")
        .draws
        for yes in (np.arange(15, 35), np.arange(15, 35) + (np.arange(20) == 0))
    )
    assert first.corrwith(second).abs().max() < 0.1
