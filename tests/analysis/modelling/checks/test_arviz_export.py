import arviz as az
import matplotlib.pyplot as plt
import pytest

import mrp_core as mrp
from benchmarks.simulation import simulate


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", ["binary", "unordered"])
def test_arviz_summarises_plots_and_scores_a_fit(family):
    world = simulate(22, family, respondents=200, group_sd=0.8)
    fit = mrp.fit(world.formula, world.survey, areas=world.areas, family=family, draws=400)
    draws, slopes = fit.to_arviz(), fit.coefficients().query("term == 'x'").estimate

    means = az.summary(draws, var_names=["x"], round_to="none")["mean"]
    assert list(means) == pytest.approx(list(slopes), abs=1e-5)
    scores = az.loo(draws, pointwise=True)
    assert len(scores.pareto_k) == 200
    assert scores.se == pytest.approx(mrp.loo(fit).se, rel=0.01)

    plt.switch_backend("agg")
    az.plot_trace(draws, var_names=["x"], backend="matplotlib")
    assert 400 in {len(line.get_ydata()) for axes in plt.gcf().axes for line in axes.lines}
    plt.close("all")
