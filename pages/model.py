"""What the model learned, whether it fits, and whether the computation can be trusted."""

from mrp_ui import trials
from mrp_ui.page import headline, page
from mrp_ui.views import rivals
from mrp_ui.views.code import show_code
from mrp_ui.views.model import show_formula, show_model

with page("Model", heading=False):
    settings = trials.choose_settings()
    headline(f"{settings.title}: the model")
    result = trials.run(settings)
    fit = result.trial.fit
    show_model(
        fit,
        "state",
        result.groups,
        settings.data.areas,
        more={
            "variants": ("Compare variants", lambda: rivals.show_variant_comparison(result)),
            "engines": ("Compare engines", lambda: rivals.show_engine_comparison(result)),
            "formula": ("Formula", lambda: show_formula(fit)),
        },
    )
    show_code(
        settings.code(
            "table = trial.fit.coefficients()",
            "group_sds = trial.fit.group_sds()",
            'effects = trial.fit.effects("state", total=True)',
            'check = mrp.predictive_check(trial.fit, by="state")',
        )
    )
