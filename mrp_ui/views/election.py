"""Three kinds of pooling against the result of the 1988 election."""

import numpy as np
import pandas as pd
import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_data.geography.outlines import us_states
from mrp_data.geography.states import STATE_NAMES
from mrp_ui import text
from mrp_ui.figures import theme
from mrp_ui.figures.distributions import histogram
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.figures.maps import area_map
from mrp_ui.figures.scales import vote_scale
from mrp_ui.figures.scatters import against_truth
from mrp_ui.show import show_figure, show_numbers
from mrp_ui.snippets import add_code

# A column, with its name, colour and meaning.
POOLING = {
    "raw": ("No pooling", theme.RAW, "Each state's raw mean"),
    "complete_pooling": ("Complete pooling", theme.COMPARISON, "Demographics, and no states"),
    "estimate": ("MRP", theme.MRP, "Partial pooling"),
}


def pooling_table(paper: Analysis, complete: Analysis) -> pd.DataFrame:
    add_code(
        'table = states = analysis.table().assign(complete_pooling=pooled.table()["estimate"])'
    )
    demographic = complete.table().set_index("state")["estimate"].rename("complete_pooling")
    return paper.table().join(demographic, on="state")


def show_errors(table: pd.DataFrame) -> None:
    numbers = {}
    add_code(f'errors = states[{list(POOLING)}].sub(states["truth"], axis=0).abs().mean()')
    for column, (name, _, meaning) in POOLING.items():
        errors = (table[column] - table["truth"]).abs().dropna()
        hint = f"{meaning}: the mean distance from the result over {len(errors)} areas."
        numbers[f"{name}: mean error"] = (text.points(errors.mean()), hint)
    show_numbers(numbers)


def show_maps(table: pd.DataFrame) -> None:
    maps = {column: (name, meaning) for column, (name, _, meaning) in POOLING.items()}
    maps["truth"] = ("Result", "The election itself")
    places = [*st.columns(2, gap="medium"), *st.columns(2, gap="medium")]
    for place, (column, (name, meaning)) in zip(places, maps.items(), strict=True):
        values = table.set_index("state")[column]
        with place:
            show_figure(
                area_map(us_states(), values, vote_scale(), height=280),
                name,
                f"{meaning}; red is a Bush majority and blue is Dukakis.",
                values.reset_index(),
            )


def show_scatters(table: pd.DataFrame) -> None:
    span = theme.padded_range(table[[*POOLING, "truth"]])
    for place, (column, (name, colour, _)) in zip(
        st.columns(3, gap="medium"), POOLING.items(), strict=True
    ):
        figure = against_truth(
            table, column, name=name, truth="Result", colour=colour, span=span, height=330
        )
        with place:
            how = "A state on the dashed line is exactly right."
            show_figure(
                figure,
                f"{name} against the result",
                how,
                table[["state", column, "truth", "respondents"]],
            )


def show_unpolled(table: pd.DataFrame) -> None:
    """The states with no respondents, beside the state with the median interval."""
    by_width = table.loc[(table["upper"] - table["lower"]).sort_values().index]
    typical = by_width.iloc[[len(table) // 2]]
    shown = pd.concat([table[table["respondents"] == 0], typical]).drop_duplicates("state")
    labels = [
        f"{STATE_NAMES[state]} ({respondents:,.0f})"
        for state, respondents in zip(shown["state"], shown["respondents"], strict=True)
    ]
    show_figure(
        dot_plot(
            shown.assign(label=labels),
            "label",
            marks={"truth": ("Result", theme.TRUTH)},
            title="Bush's share (respondents are in brackets)",
            reference=0.5,
        ),
        "States that nobody polled",
        "They are estimated from their demographics, region and previous vote alone; the last row "
        "is the state with the median 90% interval, for comparison.",
        shown,
    )


def show_states_won(table: pd.DataFrame, paper: Analysis) -> None:
    won = (np.asarray(paper.estimates.draws) > 0.5).sum(axis=1)
    add_code("won = (analysis.estimates.draws > 0.5).sum(axis=1).value_counts()")
    actual = int((table["truth"] > 0.5).sum())
    low, middle, high = np.quantile(won, [0.05, 0.5, 0.95], method="nearest")
    show_figure(
        histogram(
            won,
            f"States won by Bush, of {len(table)} with DC",
            mark=actual,
            mark_name="Result",
            whole=True,
        ),
        "How many states does Bush win?",
        f"Each draw is one possible election: the median is {middle} states, 90% give {low} to "
        f"{high}, and he won {actual}.",
        pd.Series(won, name="states_won").value_counts().sort_index().reset_index(name="draws"),
    )
