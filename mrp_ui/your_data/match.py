"""Step 4: match the survey's columns and labels to the population's, and see what that costs."""

from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mrp_analysis.preparation.prepare import Prepared, prepare
from mrp_analysis.preparation.terms import choose_formula, split_terms, term_columns
from mrp_analysis.preparation.variables import column_for
from mrp_core.errors import InputError, listed
from mrp_core.model.formula import quote
from mrp_data.matching.levels import Matching
from mrp_data.matching.suggestions import suggest_column, suggest_level
from mrp_ui import text
from mrp_ui.figures.sample import balance_plot
from mrp_ui.report import summary
from mrp_ui.show import in_columns, show_figure
from mrp_ui.your_data.decisions import remedies, show_decisions
from mrp_ui.your_data.draft import Draft
from mrp_ui.your_data.widgets import ask, choose_column

LEAVE_OUT = "(leave these rows out)"
_MOST_SHOWN = 12
_MOST_SUGGESTED = 100
_MOST_BALANCED = 10


def show(draft: Draft) -> None:
    draft.require_first_steps()
    survey, population = draft.survey(), draft.population()
    columns = {variable: _column(draft, variable) for variable in population.cell_variables()}
    survey.load(filter(None, (survey.find(column or "") for column in columns.values())))
    st.caption(
        "Spellings, state codes and numbers within bands match by themselves. A label that is only "
        "similar waits for you."
    )
    unmatched = {}
    for variable, column in columns.items():
        with st.container(border=True):
            with remedies(draft):
                unmatched[variable] = _show_variable(draft, variable, column)
            show_decisions(draft, variable)
    for variable in draft.recipe.matches.keys() - columns.keys():
        show_decisions(draft, variable)
    if waiting := sum(unmatched.values()):
        st.info(f"{text.count(waiting, 'label')} still to match.")
    elif len(unmatched) == len(columns):
        prepared = draft.call(prepare, survey, population, draft.first_recipe())
        _show_sample(prepared, is_one_of_several=bool(draft.recipe.questions))


def _set_levels(draft: Draft, variable: str, levels: dict[str, Any]) -> None:
    draft.change_match(variable, levels=draft.match(variable).levels | levels)


def _column(draft: Draft, variable: str) -> str | None:
    column = column_for(variable, draft.survey(), draft.recipe)
    return column if draft.match(variable).use and column != draft.recipe.question.column else None


def _set_column(draft: Draft, variable: str, column: str | None) -> None:
    """A model that has been edited gains or loses the variable too."""
    old = _column(draft, variable)
    is_renamed = old and draft.survey().find(old) is None
    levels = draft.match(variable).levels if is_renamed else {}
    draft.change_match(variable, use=column is not None, column=column, levels=levels)
    if draft.recipe.formula:
        terms = split_terms(draft.recipe.formula)
        without = [term for term in terms if variable not in term_columns(term)]
        if column and not old and terms == without:
            slope = quote(variable)
            terms.append(slope if slope in draft.default_terms() else f"(1|{slope})")
        draft.set_terms(terms if column else without)


def _show_variable(draft: Draft, variable: str, wanted: str | None) -> int:
    """One population variable's controls. Gives the number of labels that await a match."""
    survey, population = draft.survey(), draft.population()
    left, right = st.columns([1, 2], gap="medium")
    change = partial(_set_column, draft, variable)
    with left:
        label = f"Survey column for {text.markdown(variable)}"
        column = choose_column(label, survey, wanted, change, optional="Not used")
    with right:
        if column is None:
            levels = population.levels(variable)
            st.caption(text.markdown(f"The population has {listed(levels, 6)}."))
            likely = suggest_column(survey, variable, levels)
            if likely not in (None, draft.recipe.question.column):
                words = f"Use {text.markdown(likely)}"
                st.button(words, draft.key("use", variable), on_click=change, args=(likely,))
            return 0
        if use := _other_use(draft, variable):
            st.markdown(f"It is {use}, so it has no labels to match.")
            return 0
        matching = population.match(survey, column, variable, draft.match(variable))
        _show_labels(draft, variable, matching)
    return len(matching.unmatched)


def _other_use(draft: Draft, variable: str) -> str:
    """What the model takes a variable for, if not for groups."""
    with suppress(InputError):  # which is reported below, or under Model
        survey, population = draft.survey(), draft.population()
        formula = choose_formula(survey, population, draft.first_recipe())
        is_number = population.is_numeric(variable) and len(population.levels(variable)) > 2
        if is_number and variable in formula.predictors and variable not in formula.groups:
            return "a number in the model"
        if (timeline := draft.timeline()) and timeline.source == variable:
            return "the time of the trend"
    return ""


def _show_labels(draft: Draft, variable: str, matching: Matching) -> None:
    counts = matching.labels.value_counts()
    suggestions = {
        label: level
        for label in matching.unmatched[:_MOST_SUGGESTED]
        if (level := suggest_level(label, matching.levels))
    }
    status = f"{len(matching.targets):,} of {text.count(len(counts), 'label')} matched"
    if matching.left_out:
        status += f"; left out: {listed(matching.left_out, 3)}"
    seen = set(matching.targets.values())
    if not matching.unmatched and (unseen := [x for x in matching.levels if x not in seen]):
        status += f". The survey has nobody in {listed(unseen, 3)}"
    mapping = _mapping(matching, counts, suggestions)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(text.markdown(status + "."), width="stretch")
        with st.popover("Edit", key=draft.key("edit", variable)):
            label = st.selectbox("Label", counts.index, key=draft.key("label", variable))
            if label is not None:
                _show_label(draft, variable, label, matching, "edit")
            _merge_levels(draft, variable, matching)
            if not matching.unmatched:
                st.dataframe(mapping, hide_index=True)
    if matching.unmatched:
        st.dataframe(mapping, hide_index=True)
    by_hand = [label for label in counts.index if label in draft.match(variable).levels]
    shown = [*matching.unmatched, *by_hand][:_MOST_SHOWN]
    for place, label in in_columns((x for x in counts.index if x in shown), gap="small"):
        with place:
            _show_label(draft, variable, label, matching, "shown")
    with st.container(horizontal=True):
        for words, levels in (
            ("Accept the suggestions", suggestions),
            ("Leave the unmatched out", dict.fromkeys(matching.unmatched)),
        ):
            if levels:
                accept = partial(_set_levels, draft, variable, levels)
                st.button(words, draft.key(words, variable), on_click=accept)


def _mapping(matching: Matching, counts: pd.Series, suggestions: dict[str, str]) -> pd.DataFrame:
    """Every label, with its rows and where they go."""
    statuses = dict.fromkeys(matching.targets, "Matched") | dict.fromkeys(suggestions, "Suggested")
    statuses |= dict.fromkeys(matching.left_out, "Left out")
    levels = matching.targets | suggestions
    return pd.DataFrame(
        [(x, rows, levels.get(x, ""), statuses.get(x, "Unmatched")) for x, rows in counts.items()],
        columns=["In the survey", "Rows", "In the population", "Status"],
    )


def _show_label(draft: Draft, variable: str, label: str, matching: Matching, place: str) -> None:
    def move(level: str | None) -> None:
        # A merged level is named by one of its parts, so that the match outlasts the merger.
        level = next((part for part, whole in matching.merge.items() if whole == level), level)
        others = {x: to for x, to in draft.match(variable).levels.items() if x != label}
        moved = {label: None if level == LEAVE_OUT else level} if level else {}
        draft.change_match(variable, levels=others | moved)

    suggestion = suggest_level(label, matching.levels)
    ask(
        st.selectbox,
        f"{text.markdown(label)} ({text.count((matching.labels == label).sum(), 'row')})",
        LEAVE_OUT if label in matching.left_out else matching.targets.get(label),
        move,
        f"{place}-{variable}-{label}",
        options=[*matching.levels, LEAVE_OUT],
        index=None,
        placeholder=f"Suggested: {suggestion}" if suggestion else "Choose a level",
    )


def _merge_levels(draft: Draft, variable: str, matching: Matching) -> None:
    key = draft.key("merge", variable)
    picked = st.multiselect(
        "Levels of the population to merge", matching.levels, key=key, select_all=False
    )

    def merge() -> None:
        parts = [x for x in draft.population().levels(variable) if matching.merged(x) in picked]
        merged = dict.fromkeys(parts, " + ".join(picked))
        draft.change_match(variable, merge=draft.match(variable).merge | merged)
        st.session_state[key] = []

    st.button("Merge", f"{key}-button", on_click=merge, disabled=len(picked) < 2)


def _show_sample(prepared: Prepared, is_one_of_several: bool) -> None:
    st.subheader(
        f"{len(prepared.survey):,} of {text.count(prepared.rows, 'row')} are used", anchor=False
    )
    if is_one_of_several:
        column = prepared.recipe.question.column
        st.caption(text.markdown(f"That is for {column}. Each question has its own blanks."))
    st.markdown("\n".join(f"- {text.markdown(line)}" for line in summary.rows(prepared)[1:]))
    variables = prepared.balance().groupby("variable", sort=False)
    for position, (place, (variable, levels)) in enumerate(in_columns(variables)):
        largest = levels.nlargest(_MOST_BALANCED, "population").sort_index()
        how = "A long line is an imbalance, which MRP corrects."
        if len(largest) < len(levels):
            how += f" These are the largest {len(largest)} levels."
        title = f"Sample against population: {variable}"
        with place:
            show_figure(balance_plot(largest), title, how, levels, key=f"balance-{position}")
