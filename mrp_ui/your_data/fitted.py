"""The draft's result, fitted with a progress bar, and again only when a choice has changed."""

from mrp_analysis.analysis import Analysis, analyse
from mrp_analysis.poll import Poll, analyse_poll
from mrp_ui import controls
from mrp_ui.your_data.draft import Draft


def fit_draft(draft: Draft) -> Analysis | Poll:
    inputs, recipe = draft.inputs, draft.recipe_in_force()
    run = analyse_poll if recipe.questions else analyse
    with controls.fitting(("results", recipe.to_json(), draft.edition), recipe.engine) as progress:
        return draft.latest("result", (inputs, recipe), lambda: run(inputs, recipe, progress))
