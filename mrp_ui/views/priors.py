"""A fit's priors: shown, set by the visitor, and how much the estimates depend on them."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd
import streamlit as st

from mrp_analysis.analysis import Analysis
from mrp_analysis.modelling.fit import Fit
from mrp_ui import text, url
from mrp_ui.choices import Choices
from mrp_ui.controls import write_priors
from mrp_ui.figures import theme
from mrp_ui.figures.estimates import row_labels
from mrp_ui.figures.intervals import dot_plot
from mrp_ui.show import in_columns, number_row, show_figure, show_number
from mrp_ui.snippets import add_code
from mrp_ui.titles import Prior, in_words
from mrp_ui.units import NUMBER, units_of

# A name in the page's Python, then its title, its multiple of each prior's width, and its colour.
_WIDTHS = {
    "narrower": ("Half as wide", 0.5, theme.WEIGHTED),
    "wider": ("Twice as wide", 2.0, theme.SECOND),
}
_MOST_ROWS = 10


def set_prior(priors: pd.DataFrame, save: Callable[[str, Prior], None]) -> None:
    """A form for one term of `fit.priors()`, which calls `save` with the term and its prior."""
    titles = dict(zip(priors["term"], priors.get("title", priors["term"]), strict=True))
    term = url.choose(st.selectbox, "Term", "prior", titles, width=300)
    hints = {"Mean": "The effect that you expect of one unit.", "SD": "How far off that could be."}
    if term.startswith("sd("):
        hints = {"Scale": "The SD is likely to be less than about twice this."}
    keys = [f"prior-{label}-{term}" for label in hints]

    def typed() -> Prior | None:
        values = tuple(st.session_state[key] for key in keys)
        if None in values or values[-1] <= 0:
            return None
        return values if len(values) > 1 else values[0]

    def submit() -> None:
        if prior := typed():
            save(term, prior)

    # In a form, a number that was typed without Enter counts too.
    with st.form("prior", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        for key, (label, hint) in zip(keys, hints.items(), strict=True):
            st.number_input(label, value=None, format="%g", key=key, help=hint, width=170)
        is_submitted = st.form_submit_button("Refit", type="primary", on_click=submit)
    if is_submitted and not typed():
        st.error(f"Fill in each box. The {[*hints][-1]} must be above zero.")


def describe_priors(fit: Fit) -> None:
    with st.expander("The priors in full"):
        st.markdown("\n".join(f"- {text.markdown(prior)}" for prior in fit.describe_priors()))


def show_priors(fit: Fit, analysis: Analysis, chosen: Choices | None) -> None:
    """Each prior beside its posterior. One that is set here follows the visitor to other pages."""
    add_code("priors = fit.priors()")
    table = fit.priors()
    after = in_words(table, analysis).assign(is_sd=table["term"].str.startswith("sd("))
    if chosen:
        with st.expander("Set a prior"):
            titled = table.assign(title=after["term"])
            set_prior(titled, lambda term, to: write_priors(dict(chosen.priors) | {term: to}))
    before = after.assign(**{end: table[f"prior_{end}"] for end in ("estimate", "lower", "upper")})
    both = pd.concat([before.assign(source="Prior"), after.assign(source="Posterior")])
    style: dict = {"colours": {"Prior": theme.COMPARISON, "Posterior": theme.MRP}, "units": NUMBER}
    style["title"] = f"Effect on the {fit.model.family.units}"
    for column, (is_sd, rows) in in_columns(both.groupby("is_sd")):
        with column:
            show_figure(
                dot_plot(rows, "term", series="source", **style),
                f"{'Group SDs' if is_sd else 'Coefficients'}: prior and posterior",
                "Where the blue 90% interval is much like the grey, the data said little.",
                table[after["is_sd"] == is_sd],
            )
    describe_priors(fit)


def show_sensitivity(chosen: Choices) -> None:
    """The estimates under narrower and wider priors."""
    analysis = chosen.run()
    table, units = analysis.table(), units_of(analysis.estimates)
    tables, moves = {"As set": table}, {}
    add_code("table = analysis.table()")
    for name, (title, width, _) in _WIDTHS.items():
        other = replace(chosen, prior_width=width)
        tables[title] = other.run().table()
        moves[title] = (tables[title]["estimate"] - table["estimate"]).abs()
        add_code(
            other.code(name) + ".table()",
            f'{name}_moves = ({name}["estimate"] - table["estimate"]).abs().agg(["mean", "max"])',
        )
    st.markdown("How far does an estimate move, on average, if every prior is made…")
    hint = "Against the priors as set. A little of the move is simulation noise."
    write = units.gap.write
    with number_row():
        for title, moved in moves.items():
            show_number(title, write(moved.mean()), hint, f"at most {write(moved.max())}")
    most = pd.DataFrame(moves).max(axis=1).nlargest(_MOST_ROWS).index
    labels = row_labels(table, [*analysis.estimates.by, *table.filter(["category"])])
    drawn = pd.concat(
        each.loc[most].assign(label=labels, priors=title) for title, each in tables.items()
    )
    colours = {"As set": theme.MRP} | {title: colour for title, _, colour in _WIDTHS.values()}
    noun = units.noun.capitalize()
    show_figure(
        dot_plot(drawn, "label", series="priors", colours=colours, units=units, title=noun),
        f"The {text.count(len(most), 'estimate')} that moved most",
        "The priors matter little if each row's dots are close, beside their 90% intervals.",
        drawn.drop(columns="label"),
    )
