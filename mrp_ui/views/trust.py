"""How far a result can be trusted, judged without the truth."""

import pandas as pd
import streamlit as st

from mrp_core.estimates import Estimates
from mrp_core.study.trust import assess
from mrp_data.geography.outlines import Outlines
from mrp_ui import text
from mrp_ui.figures.maps import area_map
from mrp_ui.figures.scales import chance_scale
from mrp_ui.show import show_figure, show_numbers, show_table
from mrp_ui.snippets import add_code

SAFE = 0.9


def show_trust(estimates: Estimates, outlines: Outlines | None) -> None:
    """The expected error, and each area's chance of being on the right side of 50%."""
    trust = assess(estimates)
    table = estimates.table()[[*estimates.by, "estimate", "respondents"]]
    table = table.assign(right_side=trust.right_side.to_numpy())
    chances = table["right_side"]
    add_code(
        "from mrp_core.study.trust import assess",
        "trust = assess(estimates)",
        f"safe_calls, areas = (trust.right_side >= {SAFE}).sum(), len(trust.right_side)",
        "wrong_calls = (1 - trust.right_side).sum()",
    )
    numbers, picture = st.columns([2, 3])
    with numbers:
        show_numbers(
            {
                "Expected error": (
                    text.points(trust.expected_error),
                    "How far a typical area's estimate is likely to lie from its truth.",
                ),
                "Safe calls": (
                    f"{(chances >= SAFE).sum():,} of {len(table):,}",
                    f"Areas with at least a {SAFE:.0%} chance of being on the right side of 50%.",
                ),
                "Expected wrong calls": (
                    text.number((1 - chances).sum(), 1),
                    "How many areas are likely to be on the wrong side of 50%.",
                ),
            }
        )
        st.markdown(
            "These use only what a researcher can see: the sample and the fitted model, not the "
            "truth. They assume that people who answer are like those of the same demographics "
            "and place who do not."
        )
    with picture:
        if outlines is None or len(estimates.by) != 1:
            show_table(table.sort_values("right_side"), "trust", ("estimate", "right_side"))
            return
        by_area: pd.DataFrame = table.set_index(estimates.by[0])
        notes = "MRP estimate: " + by_area["estimate"].map(text.percent)
        show_figure(
            area_map(outlines, by_area["right_side"], chance_scale(), notes=notes, labels=True),
            "Chance of being on the right side of 50%",
            "In dark areas the estimate could easily name the wrong majority.",
            table,
        )
