"""The same fit, poststratified to groups within states."""

from mrp_ui import trials
from mrp_ui.page import headline, page
from mrp_ui.views.code import group_lines, show_code
from mrp_ui.views.groups import show_groups

with page("Groups", heading=False):
    settings = trials.choose_settings()
    headline(
        f"{settings.title}, by group",
        "One fit gives an estimate for any group, even where the sample has nobody from it.",
    )
    result = trials.run(settings)
    by, answers = show_groups(result.poststratify, result.groups, "state", result.outlines)
    show_code(settings.code(*group_lines(by, answers)))
