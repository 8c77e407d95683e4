"""Inside a fit: its formula, diagnostics, coefficients, area effects and predictive check."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd
import streamlit as st

import mrp_core as mrp
from mrp_analysis.analysis import Analysis
from mrp_core.errors import InputError
from mrp_core.fitting import Fit
from mrp_core.model.priors import describe_priors
from mrp_ui import text, url
from mrp_ui.controls import predictor_title
from mrp_ui.figures import theme
from mrp_ui.figures.effects import effects_plot
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.report.summary import LINKS
from mrp_ui.show import show_figure, show_numbers

_TERMS = {
    "(1|": "`(1|g)` gives each level of `g` its own effect, pulled towards the others'",
    "pooled(": "`pooled(...)` holds its coefficients near zero unless the data insist",
    "index(": "`index(...)` joins several predictors into the one scale that they share",
}


def area_of(analysis: Analysis) -> str:
    """The analysis's areas, or failing those its first groups."""
    if not (area := analysis.prepared.area or next(iter(analysis.prepared.groups), None)):
        raise InputError("This needs a model with areas or groups.")
    return area


def show_model(
    analysis: Analysis, more: Mapping[str, tuple[str, Callable[[], None]]] | None = None
) -> None:
    """Every view of a fit. `more` adds tabs: name -> (label, function that draws it)."""
    fit, area, areas = analysis.fit, area_of(analysis), analysis.prepared.areas
    if analysis.recipe.chain:
        steps = dict(enumerate(LINKS))
        fit = analysis.fits[
            url.choose(st.selectbox, "Step of the chain", "link", steps, 2, width=300)
        ]
    groups = [name for name in (area, *analysis.prepared.groups) if name in fit.formula.columns]
    show_diagnostics(fit)
    views: dict[str, tuple[str, Callable[[], None]]] = {
        "coefficients": ("Coefficients", lambda: show_coefficients(fit)),
        "effects": (
            f"{text.markdown(area.capitalize())} effects",
            lambda: show_effects(fit, area, areas),
        ),
        "check": ("Predictive check", lambda: show_predictive_check(fit, groups or [area])),
        **(more or {}),
        "formula": ("Formula", lambda: show_formula(fit)),
    }
    if area not in fit.formula.columns:
        del views["effects"]
    views[url.view({name: label for name, (label, _) in views.items()}, "model_view")][1]()


def show_formula(fit: Fit) -> None:
    """The model written out, with its priors."""
    formula = str(fit.formula)
    st.code(formula, language=None, wrap_lines=True)
    hints = [hint for term, hint in _TERMS.items() if term in formula.replace(" ", "")]
    st.caption("; ".join(["`~` reads “is predicted by”", *hints]) + ".")
    with st.expander("Priors"):
        st.markdown("\n".join(f"- {text.markdown(prior)}" for prior in describe_priors()))


def show_diagnostics(fit: Fit) -> None:
    diagnostic = fit.diagnostic
    numbers = {
        "Effective draws": (
            f"{diagnostic.effective_draws:,.0f}",
            "How many independent draws the simulation is worth. A few hundred are enough.",
        )
    }
    if diagnostic.rhat is not None:
        numbers["R-hat"] = (
            f"{diagnostic.rhat:.3f}",
            "Whether separate chains agree: near 1 is good, and above 1.02 fails.",
        )
    if diagnostic.divergences is not None:
        numbers["Divergences"] = (
            f"{diagnostic.divergences:,}",
            "Steps at which PyMC's sampler lost its way. There should be none or very few.",
        )
    show_numbers(numbers)
    st.markdown(text.markdown(diagnostic.verdict))


def show_coefficients(fit: Fit) -> None:
    scale = "Effect on the probit scale" if fit.family == "ordered" else "Effect on the log odds"
    left, right = st.columns(2, gap="medium")
    with left:
        table = fit.coefficients()
        show_figure(
            dot_plot(table, "term", series=_series(table), title=scale, kind="number", reference=0),
            "Coefficients",
            "The effect of one unit of each predictor, with its 90% interval; zero is no effect.",
            table,
        )
    table = fit.group_sds()
    if len(table):
        with right:
            show_figure(
                dot_plot(
                    table, "term", series=_series(table), title="SD", kind="number", reference=0
                ),
                "Group SDs",
                "How much the levels of each variable differ, other things being equal.",
                table,
            )


def show_effects(fit: Fit, area: str, areas: pd.DataFrame | None) -> None:
    table = fit.effects(area, total=True)
    title = f"{area.capitalize()} effects"
    if "category" in table:
        answer = url.choose(st.selectbox, "Answer", "answer", list(fit.categories), width=300)
        table = table[table["category"] == answer]
    numeric = [] if areas is None or area not in areas else areas.select_dtypes("number").columns
    predictors = sorted(
        (name for name in numeric if name not in (area, "result")),
        key=lambda name: name not in fit.formula.columns,
    )
    if areas is None or not predictors:
        ranked = table.sort_values("estimate", ascending=False)
        how = "How far each departs from what its demographics suggest, with a 90% interval."
        show_figure(dot_plot(ranked, area, kind="number", reference=0), title, how, ranked)
        return
    titles = {name: predictor_title(name) for name in predictors}
    predictor = predictors[0]
    if len(predictors) > 1:
        predictor = url.choose(st.selectbox, "Against", "against", titles, width=300)
    region = "region" if "region" in areas and area != "region" else None
    about = areas[[area, predictor, *([region] if region else [])]].astype({area: str})
    table = table.astype({area: str}).merge(about, on=area)
    show_figure(
        effects_plot(table, area, predictor, titles[predictor], region),
        title,
        "Each point is how far an area departs from what its demographics suggest, with a 90% "
        "interval; a slope means that the predictor accounts for it.",
        table,
    )


def show_predictive_check(fit: Fit, variables: Sequence[str]) -> None:
    left, right = st.columns(2, gap="medium")
    by = url.choose(left.selectbox, "Check by", "check_by", list(variables))
    table = mrp.predictive_check(fit, by=by)
    if "category" in table:
        answer = url.choose(right.selectbox, "Answer", "answer", list(fit.categories))
        table = table[table["category"] == answer]
    table = table[table["respondents"] > 0]
    if len(table) > 12:
        table = table.sort_values("respondents", ascending=False)
    inside = table["observed"].between(table["lower"] - 1e-6, table["upper"] + 1e-6)
    labelled = table.assign(
        label=table[by].astype(str) + table["respondents"].map(" ({:,.0f})".format),
        source="Simulated by the model",
    )
    show_figure(
        dot_plot(
            labelled,
            "label",
            series="source",
            marks={"observed": ("Raw mean", theme.RAW)},
            title="Share (respondents in brackets)",
        ),
        "Could the model have produced this survey?",
        "If the model fits, at least nine raw means in ten lie within the 90% range of surveys "
        f"simulated from it; here {inside.sum():,} of {len(table):,} do.",
        table,
    )


def _series(table: pd.DataFrame) -> str | None:
    return "category" if "category" in table and table["category"].notna().all() else None
