"""Inside a fit: its formula, diagnostics, coefficients, area effects and predictive check."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

import mrp_core as mrp
from mrp_analysis.analysis import Analysis
from mrp_analysis.modelling.fit import Fit
from mrp_core.errors import InputError
from mrp_ui import text, url
from mrp_ui.choices import Choices
from mrp_ui.figures import theme
from mrp_ui.figures.effects import effects_plot
from mrp_ui.figures.estimates import row_labels
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.report.summary import links
from mrp_ui.show import number_row, set_subject, show_figure, show_number
from mrp_ui.snippets import add_code
from mrp_ui.titles import in_words, predictor_titles
from mrp_ui.units import NUMBER, Units, units_of
from mrp_ui.views.comparisons import compare_engines, compare_variants
from mrp_ui.views.priors import describe_priors, show_priors, show_sensitivity

_TERMS = {
    "(1|": "`(1|g)` gives each level of `g` its own effect, pulled towards the others'",
    "walk(": "`walk(t)` is a smooth path over `t`, and `walk(t, g)` one for each level of `g`",
    "spatial(": "`spatial(g)` pulls each area towards its neighbours",
    "own(": "`own(...)` gives each answer its own predictor, with one shared coefficient",
    "pooled(": "`pooled(...)` holds its coefficients near zero unless the data insist",
    "index(": "`index(...)` joins several predictors into the one scale that they share",
}


def area_of(analysis: Analysis) -> str:
    """The analysis's areas, or failing those its first groups."""
    if not (area := analysis.prepared.area or next(iter(analysis.prepared.groups), None)):
        raise InputError("This needs a model with areas or groups.")
    return area


def show_model(analysis: Analysis, chosen: Choices | None = None) -> None:
    """Every view of a fit. Given what was `chosen`, there are also those that refit it."""
    fit, area = analysis.fit, area_of(analysis)
    if analysis.recipe.chain:
        steps = dict(enumerate(links(analysis)))
        link = url.choose(
            st.selectbox, "Step of the chain", "link", steps, len(steps) - 1, width=300
        )
        fit = analysis.fits[link]
        set_subject(answers=steps[link])
    add_code(f"fit = analysis.fits[{link}]" if analysis.recipe.chain else "fit = analysis.fit")
    groups = [name for name in (area, *analysis.prepared.groups) if name in fit.formula.columns]
    groups = list(dict.fromkeys(groups))
    units = units_of(analysis.estimates)
    show_diagnostics(fit)
    views: dict[str, tuple[str, Callable[[], None]]] = {
        "coefficients": ("Coefficients", lambda: show_coefficients(fit, analysis)),
        "effects": (
            f"{text.markdown(area.capitalize())} effects",
            lambda: show_effects(fit, analysis),
        ),
        "check": ("Predictive check", lambda: show_predictive_check(fit, groups or [area], units)),
        "priors": ("Priors", lambda: show_priors(fit, analysis, chosen)),
    }
    if chosen:
        views["sensitivity"] = "Wider and narrower priors", lambda: show_sensitivity(chosen)
        views["variants"] = "Compare variants", lambda: compare_variants(chosen)
        views["engines"] = "Compare engines", lambda: compare_engines(chosen)
    views["formula"] = "Formula", lambda: show_formula(fit)
    if area not in fit.formula.columns:
        del views["effects"]
    views[url.view({name: label for name, (label, _) in views.items()}, "model_view")][1]()


def show_formula(fit: Fit) -> None:
    """The model written out, with its priors."""
    formula = str(fit.formula)
    st.code(formula, language=None, wrap_lines=True)
    hints = [hint for term, hint in _TERMS.items() if term in formula.replace(" ", "")]
    st.caption("; ".join(["`~` reads “is predicted by”", *hints]) + ".")
    describe_priors(fit)


def show_diagnostics(fit: Fit) -> None:
    diagnostic = fit.diagnostic
    add_code("diagnostic = fit.diagnostic")
    with number_row():
        hint = "How many independent draws the simulation is worth. A few hundred are enough."
        show_number("Effective draws", f"{diagnostic.effective_draws:,.0f}", hint)
        if diagnostic.rhat is not None:
            hint = "Whether separate chains agree: near 1 is good, and above 1.02 fails."
            show_number("R-hat", f"{diagnostic.rhat:.3f}", hint)
        if diagnostic.divergences is not None:
            hint = "Steps at which PyMC's sampler lost its way. There should be none or very few."
            show_number("Divergences", f"{diagnostic.divergences:,}", hint)
    st.markdown(text.markdown(diagnostic.verdict))


def show_coefficients(fit: Fit, analysis: Analysis) -> None:
    add_code("table, group_sds = fit.coefficients(), fit.group_sds()")

    def show(terms: pd.DataFrame, title: str, axis: str, how_to_read: str) -> None:
        table = in_words(terms, analysis)
        series = "category" if "category" in table and table["category"].notna().all() else None
        figure = dot_plot(table, "term", series=series, title=axis, units=NUMBER, reference=0)
        show_figure(figure, title, how_to_read, table)

    left, right = st.columns(2, gap="medium")
    with left:
        how = "The effect of one unit of each predictor, with its 90% interval; zero is no effect."
        show(fit.coefficients(), "Coefficients", f"Effect on the {fit.model.family.units}", how)
    if len(group_sds := fit.group_sds()):
        with right:
            how = "How much the levels of each variable differ, other things being equal."
            show(group_sds, "Group SDs", "SD", how)


def show_effects(fit: Fit, analysis: Analysis) -> None:
    area, areas, titles = area_of(analysis), analysis.prepared.areas, predictor_titles(analysis)
    add_code(f"table = fit.effects({area!r}, total=True)")
    table = _one_answer(fit.effects(area, total=True), fit, st.selectbox, width=300)
    title = f"{area.capitalize()} effects"
    predictors = sorted(titles, key=lambda name: name not in fit.formula.columns)
    if areas is None or area not in areas or not predictors:
        ranked = table.sort_values("estimate", ascending=False)
        how = "How far each departs from what its demographics suggest, with a 90% interval."
        show_figure(dot_plot(ranked, area, units=NUMBER, reference=0), title, how, ranked)
        return
    predictor = predictors[0]
    if len(predictors) > 1:
        predictor = url.choose(st.selectbox, "Against", "against", titles, predictor, width=300)
    add_code("areas = analysis.prepared.areas")
    region = "region" if "region" in areas and area != "region" else None
    about = areas[[area, predictor, *([region] if region else [])]].astype({area: str})
    table = table.astype({area: str}).merge(about, on=area)
    show_figure(
        effects_plot(table, area, predictor, titles[predictor], region),
        f"{title} against {titles[predictor]}",
        "Each point is how far an area departs from what its demographics suggest, with a 90% "
        "interval; a slope means that the predictor accounts for it.",
        table,
    )


def show_predictive_check(fit: Fit, variables: Sequence[str], units: Units) -> None:
    left, right = st.columns(2, gap="medium")
    by = url.choose(left.selectbox, "Check by", "check_by", list(variables))
    add_code(f"table = mrp.predictive_check(fit, by={by!r})")
    table = _one_answer(mrp.predictive_check(fit, by=by), fit, right.selectbox)
    table = table[table["respondents"] > 0]
    if len(table) > 12:
        table = table.sort_values("respondents", ascending=False)
    inside = table["observed"].between(table["lower"] - 1e-6, table["upper"] + 1e-6)
    labelled = table.assign(
        label=row_labels(table, [by]) + table["respondents"].map(" ({:,.0f})".format),
        source="Simulated by the model",
    )
    show_figure(
        dot_plot(
            labelled,
            "label",
            series="source",
            marks={"observed": ("Raw mean", theme.RAW)},
            title=f"{units.noun.capitalize()} (respondents in brackets)",
            units=units,
        ),
        f"Could the model have produced this survey, by {by}?",
        "If the model fits, at least nine raw means in ten lie within the 90% range of surveys "
        f"simulated from it; here {inside.sum():,} of {len(table):,} do.",
        table,
    )


def _one_answer(
    table: pd.DataFrame, fit: Fit, widget: Callable[..., Any], **style: Any
) -> pd.DataFrame:
    """The rows for an answer that the visitor picks, if each answer has its own."""
    if "category" not in table:
        return table
    answer = url.choose(widget, "Answer", "answer", list(fit.categories), **style)
    set_subject(answers=answer)
    return table[table["category"] == answer]
