"""An election's result: the seats of each party, and its chance in each one."""

import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_ui import text
from mrp_ui.figures.seats import SEATS, chances_by_area, seat_totals, winner_maps
from mrp_ui.report.summary import election_notes
from mrp_ui.show import in_columns, number_row, show_figure, show_number, show_table
from mrp_ui.snippets import add_code

_MOST_HEADLINES = 4


def show_seats(analysis: Analysis) -> None:
    add_code("seats, chances = analysis.seats(), analysis.win_probabilities()")
    seats, leaders = analysis.seats(), chances_by_area(analysis.win_probabilities())
    hint = "The mean number, then its 90% interval and the chance of more than half of all."
    with number_row():
        for party in seats.nlargest(_MOST_HEADLINES, "estimate").itertuples():
            label = f"{text.markdown(party.category)}: seats"
            note = f"{SEATS.span(party.lower, party.upper)}; majority {text.chance(party.majority)}"
            show_number(label, SEATS.write(party.estimate), hint, note)
    st.caption(text.markdown(" ".join(election_notes(analysis))))
    show_figure(*seat_totals(seats))
    if outlines := analysis.outlines.outlines:
        maps = winner_maps(leaders, list(seats["category"]), outlines)
        for place, exhibit in in_columns(maps):
            with place:
                show_figure(*exhibit)
    st.markdown("**Each party's chance in each area, closest first**")
    show_table(leaders.sort_values("probability"), "chances", list(leaders.columns[2:]))
