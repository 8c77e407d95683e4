"""Three kinds of pooling against the result of an election."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_analysis.pooling import pooling_errors, pooling_table
from mrp_data.geography.outlines import us_states
from mrp_data.geography.states import STATE_NAMES
from mrp_ui import text
from mrp_ui.choices import Choices
from mrp_ui.figures import theme
from mrp_ui.figures.distributions import histogram
from mrp_ui.figures.estimates import estimate_map
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.figures.maps import area_map
from mrp_ui.figures.scales import estimate_scale, vote_scale
from mrp_ui.figures.scatters import against_truth
from mrp_ui.show import in_columns, number_row, set_subject, show_figure, show_number, show_table
from mrp_ui.snippets import add_code
from mrp_ui.units import units_of

# A column, with its name, colour and meaning.
POOLING = {
    "raw": ("No pooling", theme.RAW, "Each state's raw mean"),
    "complete_pooling": ("Complete pooling", theme.COMPARISON, "Demographics, and no states"),
    "estimate": ("MRP", theme.MRP, "Partial pooling"),
}
GAPS = ("mean_error", "national_miss", "error_without_miss")


def compare_pooling(chosen: Choices, suffix: str = "") -> tuple[pd.DataFrame, pd.DataFrame]:
    """The states and the estimators' errors. `suffix` ends their names in the page's Python."""
    pooled = replace(chosen, variant="complete_pooling")
    add_code(
        "from mrp_analysis.pooling import pooling_errors, pooling_table",
        chosen.code(f"analysis{suffix}"),
        pooled.code(f"pooled{suffix}"),
        f"states{suffix} = pooling_table(analysis{suffix}, pooled{suffix})",
        f"errors{suffix} = pooling_errors(states{suffix})",
    )
    table = pooling_table(chosen.run(), pooled.run())
    return table, pooling_errors(table)


def show_errors(errors: pd.DataFrame) -> None:
    with number_row():
        for estimator, areas, error, _, rest in errors.itertuples(index=False):
            name, _, meaning = POOLING[estimator]
            hint = f"{meaning}: the mean distance from the result over {areas} areas."
            note = f"{text.number(100 * rest, 1)} without the national miss"
            show_number(f"{name}: mean error", text.points(error), hint, note)
        show_number(
            "National miss",
            text.points(errors["national_miss"].iloc[-1], signed=True),
            "MRP's estimate for Bush less the result, over the whole country. MRP cannot remove an "
            "error that the whole poll shares.",
        )


def show_years(choices: Mapping[str, Choices]) -> None:
    years = {year: compare_pooling(chosen, f"_{year}")[1] for year, chosen in choices.items()}
    errors = pd.concat(years, names=["year"]).reset_index(level=0)
    errors["estimator"] = errors["estimator"].map(lambda column: POOLING[column][0])
    st.markdown(
        "MRP learns how states differ, but keeps whatever the whole poll got wrong. Most of the "
        "gap between the two years is the 1992 sample's national miss. 1988 uses its last poll."
    )
    set_subject(question="Bush's share", data="Elections of 1988 and 1992")
    show_table(errors, "both years", (), GAPS)


def show_ratings(chosen: Choices, questions: Sequence[str]) -> None:
    """A continuous example: the same model, for each candidate's feeling thermometer."""
    rated = [replace(chosen, question=name) for name in questions]
    tables = [each.run().table().drop(columns="truth") for each in rated]
    units = units_of(rated[0].run().estimates)
    scale = estimate_scale(*(table["estimate"] for table in tables), units=units)
    st.markdown(
        "Respondents also rated each candidate from 0 (cold) to 97 (warm). The same model, for a "
        "continuous answer, gives each state's mean rating. No result exists to check it against."
    )
    for place, (each, table) in in_columns(zip(rated, tables, strict=True)):
        add_code(each.code(each.question), f"{each.question}s = {each.question}.table()")
        each.run_as_subject()
        exhibit = estimate_map(table, "state", us_states(), units, scale)
        with place:
            show_figure(*exhibit._replace(title=each.title))


def show_maps(table: pd.DataFrame) -> None:
    maps = {column: (name, meaning) for column, (name, _, meaning) in POOLING.items()}
    maps["truth"] = ("Result", "The election itself")
    for place, (column, (name, meaning)) in in_columns(maps.items()):
        values = table.set_index("state")[column]
        with place:
            show_figure(
                area_map(us_states(), values, vote_scale(), height=280),
                name,
                f"{meaning}; red is a Bush majority and blue a Democratic one.",
                values.reset_index(),
            )


def show_scatters(table: pd.DataFrame) -> None:
    span = theme.padded_range(table[[*POOLING, "truth"]])
    for place, (column, (name, colour, _)) in in_columns(POOLING.items(), 3):
        figure = against_truth(
            table, column, name=name, truth="Result", colour=colour, span=span, height=330
        )
        how = "A state on the dashed line is exactly right."
        shown = table[["state", column, "truth", "respondents"]]
        with place:
            show_figure(figure, f"{name} against the result", how, shown)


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
        "is the state with the median 90% interval, for comparison. Intervals allow for error "
        "that polls share.",
        shown,
    )


def show_states_won(table: pd.DataFrame, paper: Analysis) -> None:
    won = paper.estimates.seat_draws()["Yes"].to_numpy(int)
    add_code('won = analysis.estimates.seat_draws()["Yes"].value_counts()')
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
        f"Each draw is one possible election, polling error included: the median is {middle} "
        f"states, 90% give {low} to {high}, and he won {actual}.",
        pd.Series(won, name="states_won").value_counts().sort_index().reset_index(name="draws"),
    )
