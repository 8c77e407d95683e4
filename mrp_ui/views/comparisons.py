"""One analysis against others on the same sample: other variants, and the other engine."""

from dataclasses import replace

import pandas as pd
import streamlit as st

import mrp_core as mrp
from mrp_analysis.study.design import supported_variants
from mrp_core.model.variants import PARTS
from mrp_ui import text, url
from mrp_ui.cache import SharedCache
from mrp_ui.choices import Choices
from mrp_ui.controls import ENGINES, variant_title
from mrp_ui.figures import theme
from mrp_ui.figures.estimates import row_labels
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.progress import progress_bar
from mrp_ui.show import show_figure, show_numbers

_COMPARISONS = SharedCache(32)
_ENGINE_COLOURS = {ENGINES["fast"]: theme.MRP, ENGINES["pymc"]: theme.SECOND}
_NORMAL_90 = 1.645


def compare_variants(chosen: Choices) -> None:
    """PSIS-LOO for the chosen variant and any others."""
    names = [*PARTS, *(f"baseline+{name}" for name in chosen.data.predictors)]
    offered = supported_variants(chosen.data, names, chosen.question)
    others = url.choose_many(
        st.multiselect,
        "Compare with",
        "rivals",
        {name: variant_title(name) for name in offered if name != chosen.variant},
        default=["baseline", "no_demographics"],
        select_all=False,
    )
    variants = (chosen.variant, *others)

    def compare() -> pd.DataFrame:
        fits = {variant_title(name): replace(chosen, variant=name).run().fit for name in variants}
        with progress_bar((chosen, variants), at_once=True) as progress:
            progress(0.5, "Leaving out each respondent in turn")
            return mrp.compare_loo(fits)

    table = _COMPARISONS.get((chosen, variants), compare)
    behind, margin = -table["difference"].abs(), _NORMAL_90 * table["difference_se"]
    drawn = table.assign(estimate=behind, lower=behind - margin, upper=behind + margin)
    show_figure(
        dot_plot(
            drawn,
            "model",
            title="Expected log predictive density, less the best variant's",
            kind="number",
            reference=0,
        ),
        "Which variant best predicts a respondent it has not seen?",
        "By leave-one-out cross-validation (PSIS-LOO); a variant whose 90% interval reaches the "
        "dashed line cannot be told from the best.",
        table,
    )
    st.caption("Predicting people is not the same as estimating states: Compare measures that.")
    if unreliable := int(table["unreliable"].max()):
        st.warning(f"PSIS-LOO is unreliable for up to {text.count(unreliable, 'respondent')}.")


def compare_engines(chosen: Choices) -> None:
    """Both engines' posteriors overlaid, once the visitor asks for the slow one."""
    if chosen.engine == "fast" and url.read("refit") != "pymc":
        st.markdown("PyMC samples the same model with NUTS. Run it to check the fast engine.")
        st.button("Refit with PyMC", type="primary", on_click=url.write, args=("refit", "pymc"))
        return
    switch = "refit" if chosen.engine == "fast" else "engine"
    results = {
        title: replace(chosen, engine=engine).run(switch=switch)
        for engine, title in ENGINES.items()
    }
    fast, pymc = results.values()
    tables = [fast.table(), pymc.table()]
    gap = ((tables[0]["estimate"] - tables[1]["estimate"]).abs() / tables[1]["sd"]).max()
    widths = [(table["upper"] - table["lower"]).mean() for table in tables]
    show_numbers(
        {
            "Largest gap": (f"{gap:.2f} SDs", "Between the engines' estimates, in posterior SDs."),
            "Interval width": (f"{widths[0] / widths[1]:.2f}×", "Fast's over PyMC's, on average."),
            "Fast took": (f"{fast.seconds:.2f} s", "To fit, with any compiling."),
            "PyMC took": (f"{pymc.seconds:.1f} s", "The same, with loading PyMC."),
        }
    )
    st.markdown(f"PyMC: {text.markdown(pymc.fit.diagnostic.verdict)}")

    def overlay(tables: list[pd.DataFrame], label: str, title: str, kind: str) -> None:
        both = pd.concat(dict(zip(results, tables, strict=True)), names=["engine"]).reset_index(0)
        show_figure(
            dot_plot(both, label, series="engine", colours=_ENGINE_COLOURS, kind=kind),
            title,
            "If the engines agree, each pair of dots and 90% intervals matches.",
            both,
        )

    left, right = st.columns(2, gap="medium")
    with left:
        order = _last_answer(tables[0]).sort_values("estimate", ascending=False).index
        tables = [t.assign(label=row_labels(t, fast.estimates.by)).loc[order] for t in tables]
        answer = f", {tables[0]['category'].iloc[0]}" if "category" in tables[0] else ""
        overlay(tables, "label", f"Estimates{answer}", "share")
    with right:
        fits = [fast.fit, pymc.fit]
        overlay(
            [_last_answer(fit.coefficients()) for fit in fits], "term", "Coefficients", "number"
        )
        overlay([_last_answer(fit.group_sds()) for fit in fits], "term", "Group SDs", "number")


def _last_answer(table: pd.DataFrame) -> pd.DataFrame:
    if "category" not in table or table["category"].isna().any():
        return table
    return table[table["category"] == table["category"].iloc[-1]]
