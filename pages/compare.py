import streamlit as st

from mrp_analysis.study.results import succeeded
from mrp_ui import url
from mrp_ui.compare import beyond, studies, variants
from mrp_ui.controls import choose_dataset
from mrp_ui.page import page
from mrp_ui.show import download_table

# Each view's title, what draws it, and the quick study that it opens on.
VIEWS = {
    "ranking": ("Ranking", variants.show_ranking, studies.ALL_VARIANTS),
    "claims": ("The paper's claims", variants.show_claims, studies.ALL_CLAIMS),
    "sizes": ("Sample size", variants.show_sizes, studies.ALL_SIZES),
    "coverage": ("Coverage and trust", beyond.show_coverage, studies.WITH_INTERVALS),
    "measures": ("Measures of fit", beyond.show_fit_measures, studies.WITH_INTERVALS),
    "groups": ("Groups", beyond.show_groups, studies.WITH_GROUPS),
}

with page("Compare", "Which variant works best? Each is fitted to the same samples and scored."):
    data = choose_dataset()
    _, show, quick = VIEWS[url.view({name: view[0] for name, view in VIEWS.items()}, "compare")]
    own = studies.own_runs(data)
    runs = studies.quick_runs(data, quick) if own is None else own
    if succeeded(runs).empty:
        st.info("No run has finished.")
    else:
        show(runs)
    studies.describe(runs, "A quick study" if own is None else "Your study")
    download_table("Save these runs", runs, "study.csv", key="runs")
