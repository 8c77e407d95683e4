"""How far a result can be trusted, judged without the truth."""

import numpy as np
import streamlit as st

from mrp_analysis.modelling.estimates import Estimates
from mrp_analysis.nonresponse import overturn
from mrp_core.study.trust import assess
from mrp_data.geography.outlines import Outlines
from mrp_ui import text, url
from mrp_ui.figures.estimates import row_labels, width_map
from mrp_ui.figures.maps import area_map
from mrp_ui.figures.scales import chance_scale
from mrp_ui.show import number_row, show_figure, show_number, show_table
from mrp_ui.snippets import add_code
from mrp_ui.units import units_of

SAFE = 0.9
_RESPONSE_RATES = {rate: f"{rate:.0%}" for rate in (0.01, 0.05, 0.1, 0.25, 0.5, 0.75)}


def show_trust(estimates: Estimates, outlines: Outlines | None) -> None:
    """The expected error and, for a share, each area's chance of being on the right side of 50%."""
    trust, units = assess(estimates), units_of(estimates)
    add_code("from mrp_core.study.trust import assess", "trust = assess(estimates)")
    chances = trust.right_side.to_numpy()
    words, picture = st.columns([2, 3])
    with words:
        with number_row():
            hint = "How far a typical area's estimate is likely to lie from its truth."
            show_number("Expected error", units.gap.write(trust.expected_error), hint)
            if units.are_shares:
                _count_calls(chances)
        st.markdown(
            "This uses only what a researcher can see: the sample and the fitted model, not the "
            "truth. It assumes that people who answer are like those of the same demographics "
            "and place who do not."
        )
    with picture:
        if units.are_shares:
            _show_calls(estimates, chances, outlines)
        elif outlines:
            add_code('widths = estimates.table().eval("upper - lower")')
            show_figure(*width_map(estimates.table(), estimates.by[0], outlines, units))


def _count_calls(chances: np.ndarray) -> None:
    add_code(
        f"safe_calls, areas = (trust.right_side >= {SAFE}).sum(), len(trust.right_side)",
        "wrong_calls = (1 - trust.right_side).sum()",
    )
    hint = f"Areas with at least a {SAFE:.0%} chance of being on the right side of 50%."
    show_number("Safe calls", f"{(chances >= SAFE).sum():,} of {len(chances):,}", hint)
    hint = "How many areas are likely to be on the wrong side of 50%."
    show_number("Expected wrong calls", text.number((1 - chances).sum(), 1), hint)


def _show_calls(estimates: Estimates, chances: np.ndarray, outlines: Outlines | None) -> None:
    table = estimates.table()[[*estimates.by, "estimate", "respondents"]].assign(right_side=chances)
    if outlines is None:
        show_table(table.sort_values("right_side"), "trust", ("estimate", "right_side"))
    else:
        by_area = table.set_index(estimates.by[0])
        notes = "MRP estimate: " + by_area["estimate"].map(text.percent)
        show_figure(
            area_map(outlines, by_area["right_side"], chance_scale(), notes=notes, labels=True),
            "Chance of being on the right side of 50%",
            "In dark areas the estimate could easily name the wrong majority.",
            table,
        )


def show_overturn(estimates: Estimates, name: str) -> None:
    """What non-respondents would have to think. `name` is the estimates' in the page's Python."""
    units = units_of(estimates)
    st.subheader("What if those who did not answer are different?", anchor=False)
    with st.container(horizontal=True):
        hint = "The share of those who were asked to take part that did."
        rate = url.choose(
            st.selectbox, "Response rate", "response", _RESPONSE_RATES, 0.05, help=hint, width=160
        )
        threshold = None
        if not units.are_shares:
            typical = round(float(estimates.means.mean()), units.digits)
            threshold = url.number(
                "Call as above or below", "threshold", typical, format="%g", width=200
            )
    add_code(
        "from mrp_analysis.nonresponse import overturn",
        f"calls = overturn({name}, response_rate={rate}, threshold={threshold})",
    )
    calls = overturn(estimates, rate, threshold).sort_values("gap")
    calls = calls.assign(place=row_labels(calls, estimates.by))

    def called(row: int) -> tuple[str, str]:
        call, place, lead, gap = calls.iloc[row][["call", "place", "lead", "gap"]]
        return f"“{call}” for {place}, with a lead of {units.gap.write(lead)}", units.gap.write(gap)

    words = (
        "The closest call is {}. To overturn it, that lead would have to be {} smaller among "
        "non-respondents than among respondents of the same kinds."
    ).format(*called(0))
    if len(calls) > 2:
        words += " A typical call is {}, and it would take {}.".format(*called(len(calls) // 2))
    st.markdown(text.markdown(words))
    st.caption(
        f"Gap is that difference for every call. The last column is the {units.noun} that it "
        f"implies among non-respondents{', for the answer called' if units.are_shares else ''}."
    )
    shown = calls.drop(columns="place")
    show_table(shown, "overturning the calls", ["nonrespondents"], ["lead", "gap"], units)
