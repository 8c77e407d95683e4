"""The same fit, poststratified to groups within states."""

from dataclasses import replace

import streamlit as st

from mrp_ui import choices, text
from mrp_ui.page import headline, page
from mrp_ui.views.code import reproduced
from mrp_ui.views.groups import choose_groups, show_groups
from mrp_ui.views.model import area_of

with page("Groups", heading=False):
    chosen = choices.choose()
    headline(
        f"{chosen.title}, by group",
        "One fit gives an estimate for any group, even where the sample has nobody from it.",
    )
    same_as = chosen.data.question(chosen.question).same_as
    variables = [name for name in chosen.data.cell_variables if name != same_as]
    plain = chosen.run()
    by, answers = choose_groups(variables, plain.fit.categories)
    if not set(by) <= set(plain.prepared.groups):
        chosen = replace(chosen, by=(area_of(plain), *by))
    chosen.name_subject()
    if added := [c for c in chosen.run().fit.formula.columns if c not in plain.fit.formula.columns]:
        st.caption(text.markdown(f"The model is refitted with a term for {' and '.join(added)}."))
    with reproduced(chosen.code()):
        show_groups(chosen.run(), by, answers)
