"""The same fit, poststratified to groups within states."""

from mrp_ui import choices
from mrp_ui.page import headline, page
from mrp_ui.snippets import reproduced
from mrp_ui.views.groups import choose_groups, show_groups

with page("Groups", heading=False):
    chosen = choices.choose()
    headline(
        f"{chosen.title}, by group",
        "One fit gives an estimate for any group, even where the sample has nobody from it.",
    )
    same_as = chosen.data.question(chosen.question).same_as
    variables = [name for name in chosen.data.cell_variables if name != same_as]
    analysis = chosen.run_as_subject()
    with reproduced(chosen.code()):
        show_groups(analysis, *choose_groups(variables, analysis))
