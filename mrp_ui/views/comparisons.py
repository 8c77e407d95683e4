"""One analysis against others on the same sample: other variants, and the other engine."""

from dataclasses import replace
from pprint import pformat

import pandas as pd
import streamlit as st

import mrp_core as mrp
from mrp_analysis.modelling.fit import Fit
from mrp_analysis.preparation.terms import join_terms, split_terms
from mrp_analysis.study.design import supported_variants
from mrp_analysis.upload import AS_PREPARED, Upload
from mrp_core.model.variants import PARTS, variant_formula
from mrp_ui import text, url
from mrp_ui.cache import SharedCache
from mrp_ui.choices import Choices
from mrp_ui.controls import ENGINES, fitting
from mrp_ui.figures import theme
from mrp_ui.figures.estimates import row_labels
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.show import number_row, set_subject, show_figure, show_number
from mrp_ui.snippets import add_code
from mrp_ui.titles import in_words, variant_title
from mrp_ui.units import NUMBER, Units, units_of

_COMPARISONS = SharedCache(32)
_ENGINE_COLOURS = {ENGINES["fast"]: theme.MRP, ENGINES["pymc"]: theme.SECOND}
_NORMAL_90 = 1.645


def compare_variants(chosen: Choices) -> None:
    """PSIS-LOO for the chosen variant and any others."""
    data = chosen.data
    names = [*PARTS, *(f"baseline+{name}" for name in data.predictors)]
    offered = [AS_PREPARED] if isinstance(data, Upload) else []
    offered += supported_variants(data, names, chosen.question)
    others = url.choose_many(
        st.multiselect,
        "Compare with",
        "rivals",
        {name: variant_title(name, data) for name in offered if name != chosen.variant},
        default=["baseline", "no_demographics"],
        select_all=False,
    )
    if chosen.run().recipe.priors:
        st.caption("Each has the default priors here, since yours name the terms of one model.")
    formulas = {variant_title(v, data): _formula(chosen, v) for v in (chosen.variant, *others)}
    if isinstance(data, Upload):
        # A blank costs a row only in the models that use it, so the rows must suit all of them.
        terms = dict.fromkeys(t for formula in formulas.values() for t in split_terms(formula))
        chosen = replace(chosen, variant=join_terms(chosen.question, terms))
        add_code(chosen.code())
    analysis, job = chosen.run(), (chosen, *formulas)

    def compare() -> pd.DataFrame:
        with fitting(job, chosen.engine) as progress:
            fits = {name: analysis.fit_formula(each, progress) for name, each in formulas.items()}
            progress(0.9, "Leaving out each respondent in turn")
            return mrp.compare_loo(fits)

    table = _COMPARISONS.get(job, compare)
    set_subject(model=" against ".join(formulas))
    add_code(
        f"formulas = {pformat(formulas, width=200, sort_dicts=False)}",
        "table = mrp.compare_loo({name: analysis.fit_formula(f) for name, f in formulas.items()})",
    )
    behind, margin = -table["difference"].abs(), _NORMAL_90 * table["difference_se"]
    drawn = table.assign(estimate=behind, lower=behind - margin, upper=behind + margin)
    show_figure(
        dot_plot(
            drawn,
            "model",
            title="Expected log predictive density, less the best variant's",
            units=NUMBER,
            reference=0,
        ),
        "Which variant best predicts a respondent it has not seen?",
        "By leave-one-out cross-validation (PSIS-LOO); a variant whose 90% interval reaches the "
        "dashed line cannot be told from the best.",
        table,
    )
    st.caption("Predicting people is not the same as estimating areas: Compare measures that.")
    if unreliable := int(table["unreliable"].max()):
        st.warning(f"PSIS-LOO is unreliable for up to {text.count(unreliable, 'respondent')}.")


def compare_engines(chosen: Choices) -> None:
    """Both engines' posteriors overlaid, once the visitor asks for the slow one."""
    state = st.session_state
    # The request is for these very choices, so that changing one starts no second run.
    if chosen.engine == "fast" and state.get("refit") != hash(chosen):
        st.markdown("PyMC samples the same model with NUTS. Run it to check the fast engine.")
        st.button(
            "Refit with PyMC", type="primary", on_click=lambda: state.update(refit=hash(chosen))
        )
        return
    on_cancel = (lambda: state.pop("refit", None)) if chosen.engine == "fast" else None
    choices = {engine: replace(chosen, engine=engine) for engine in ENGINES}
    fast, pymc = (each.run(on_cancel) for each in choices.values())
    add_code(
        *(each.code(engine) for engine, each in choices.items()),
        "first, second = fast.table(), pymc.table()",
        'gap = ((first["estimate"] - second["estimate"]).abs() / second["sd"]).max()',
        'widths = [(table["upper"] - table["lower"]).mean() for table in (first, second)]',
        "width = widths[0] / widths[1]",
        "terms = [(each.fit.coefficients(), each.fit.group_sds()) for each in (fast, pymc)]",
    )
    tables = [fast.table(), pymc.table()]
    gap = ((tables[0]["estimate"] - tables[1]["estimate"]).abs() / tables[1]["sd"]).max()
    widths = [(table["upper"] - table["lower"]).mean() for table in tables]
    with number_row():
        hint = "Between the engines' estimates, in posterior SDs."
        show_number("Largest gap", f"{gap:.2f} SDs", hint)
        hint = "Fast's over PyMC's, on average."
        show_number("Interval width", f"{widths[0] / widths[1]:.2f}×", hint)
        show_number("Fast took", f"{fast.seconds:.2f} s", "To fit, with any compiling.")
        show_number("PyMC took", f"{pymc.seconds:.1f} s", "The same, with loading PyMC.")
    st.markdown(f"PyMC: {text.markdown(pymc.fit.diagnostic.verdict)}")

    def overlay(tables: list[pd.DataFrame], label: str, title: str, units: Units) -> None:
        both = pd.concat(tables, keys=list(ENGINES.values()), names=["engine"]).reset_index(0)
        show_figure(
            dot_plot(both, label, series="engine", colours=_ENGINE_COLOURS, units=units),
            title,
            "If the engines agree, each pair of dots and 90% intervals matches.",
            both,
        )

    left, right = st.columns(2, gap="medium")
    with left:
        order = _last_answer(tables[0]).sort_values("estimate", ascending=False).index
        tables = [t.assign(label=row_labels(t, fast.estimates.by)).loc[order] for t in tables]
        answer = f", {tables[0]['category'].iloc[0]}" if "category" in tables[0] else ""
        overlay(tables, "label", f"Estimates{answer}, by engine", units_of(fast.estimates))
    with right:
        for title, terms in {"Coefficients": Fit.coefficients, "Group SDs": Fit.group_sds}.items():
            tables = [_last_answer(in_words(terms(each.fit), each)) for each in (fast, pymc)]
            overlay(tables, "term", f"{title}, by engine", NUMBER)


def _formula(chosen: Choices, variant: str) -> str:
    if isinstance(chosen.data, Upload):
        return chosen.data.formula(chosen.question, variant)
    return variant_formula(variant, chosen.data, chosen.question)


def _last_answer(table: pd.DataFrame) -> pd.DataFrame:
    if "category" not in table or table["category"].isna().any():
        return table
    return table[table["category"] == table["category"].iloc[-1]]
