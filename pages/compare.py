"""Many variants on the same samples, after Lax and Phillips (2013)."""

import streamlit as st

from mrp_analysis.study.results import succeeded
from mrp_ui import url
from mrp_ui.compare import claims, coverage, standard, variants
from mrp_ui.compare.custom import custom_study
from mrp_ui.controls import choose_dataset
from mrp_ui.page import page

INTRODUCTION = (
    "Which variant works best? Each is fitted to the same samples and scored, as in Lax and "
    "Phillips (2013), *How Should We Estimate Sub-National Opinion Using MRP?*"
)
# Each view's title, what draws it, and the study that it opens on.
VIEWS = {
    "ranking": ("Ranking", variants.show_ranking, standard.ALL_VARIANTS.of),
    "claims": ("The paper's claims", claims.show_claims, standard.full_study),
    "sizes": ("Sample size", variants.show_sizes, standard.ALL_SIZES.of),
    "coverage": ("Coverage and trust", coverage.show_coverage, standard.WITH_INTERVALS.of),
    "measures": ("Measures of fit", coverage.show_fit_measures, standard.WITH_INTERVALS.of),
    "groups": ("Groups", variants.show_groups, standard.WITH_GROUPS.of),
}

with page("Compare", INTRODUCTION):
    data = choose_dataset()
    view = url.view({name: title for name, (title, _, _) in VIEWS.items()}, "compare")
    _, show, standard_study = VIEWS[view]
    study = custom_study(data) or standard_study(data)
    study.introduce()
    if succeeded(study.runs).empty:
        st.info("No run has a result yet.")
    else:
        show(study)
        study.offer_runs()
