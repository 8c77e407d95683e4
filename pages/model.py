"""What the model learned, whether it fits, and whether the computation can be trusted."""

from mrp_ui import choices
from mrp_ui.page import headline, page
from mrp_ui.views.code import show_code
from mrp_ui.views.comparisons import compare_engines, compare_variants
from mrp_ui.views.model import show_model

with page("Model", heading=False):
    chosen = choices.choose()
    headline(f"{chosen.title}: the model")
    comparisons = {
        "variants": ("Compare variants", lambda: compare_variants(chosen)),
        "engines": ("Compare engines", lambda: compare_engines(chosen)),
    }
    show_model(chosen.run(), comparisons)
    show_code(chosen.code(), "table = analysis.fit.coefficients()")
