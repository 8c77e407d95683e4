"""Step 4: match the survey's columns and labels to the population's, and see what that costs."""

from typing import Any

import streamlit as st

from mrp_analysis.preparation.prepare import Prepared, prepare
from mrp_analysis.preparation.terms import join_terms, split_terms, term_columns
from mrp_core.errors import listed
from mrp_core.model.formula import quote
from mrp_data.matching.choices import Match
from mrp_data.matching.levels import (
    Matching,
    find_column,
    match_levels,
    suggest_column,
    suggest_level,
)
from mrp_ui import text
from mrp_ui.figures.sample import balance_plot
from mrp_ui.page import input_errors
from mrp_ui.report import summary
from mrp_ui.show import show_figure
from mrp_ui.your_data.draft import Draft, choose_column

LEAVE_OUT = "(leave these rows out)"
_MOST_SHOWN = 12
_MOST_BALANCED = 10


def show(draft: Draft) -> None:
    draft.require_question()
    survey, population = draft.survey(), draft.population()
    columns = {variable: _column(draft, variable) for variable in population.cell_variables()}
    survey.load(filter(None, columns.values()))
    st.caption(
        "Spellings, state codes and numbers within bands match by themselves. A label that is only "
        "similar waits for you."
    )
    waiting = 0
    for variable, column in columns.items():
        with st.container(border=True), input_errors():
            waiting += _show_variable(draft, variable, column)
    if waiting:
        st.info(f"{text.count(waiting, 'label')} still to match.")
    else:
        arguments = survey, population, draft.recipe_in_force()
        _show_sample(draft.latest("sample", arguments, lambda: prepare(*arguments)))


def _choice(draft: Draft, variable: str) -> Match:
    return draft.recipe.matches.get(variable, Match())


def _change(draft: Draft, variable: str, **changes: Any) -> None:
    choice = _choice(draft, variable).changed(**changes)
    draft.choose(matches=draft.recipe.matches | {variable: choice})
    draft.edition += 1


def _column(draft: Draft, variable: str) -> str | None:
    choice, survey = _choice(draft, variable), draft.survey()
    column = survey.find(choice.column) if choice.column else find_column(survey, variable)
    return column if choice.use and column != draft.recipe.question.column else None


def _set_column(draft: Draft, variable: str, column: str | None) -> None:
    """A model that has been edited gains or loses the variable too."""
    _change(draft, variable, use=column is not None, column=column, levels={}, merge={})
    if draft.recipe.formula:
        terms = split_terms(draft.recipe.formula)
        without = [term for term in terms if variable not in term_columns(term)]
        if column and terms == without:
            terms.append(f"(1|{quote(variable)})")
        draft.choose(
            formula=join_terms(str(draft.recipe.question.column), terms if column else without)
        )


def _show_variable(draft: Draft, variable: str, column: str | None) -> int:
    """One population variable's controls. Gives the number of labels that await a match."""
    survey, levels = draft.survey(), draft.population().levels(variable)
    left, right = st.columns([1, 2], gap="medium")
    with left:
        label = f"Survey column for {text.markdown(variable)}"
        chosen = choose_column(draft, label, survey, column, optional="Not used")
    if chosen != column:
        _set_column(draft, variable, chosen)
        st.rerun()
    with right:
        if column is None:
            st.caption(text.markdown(f"Not in the model. The population has {listed(levels, 6)}."))
            if (likely := suggest_column(survey, variable)) not in (
                None,
                draft.recipe.question.column,
            ):
                arguments = draft, variable, likely
                st.button(
                    f"Use {text.markdown(likely)}",
                    draft.key("use", variable),
                    on_click=_set_column,
                    args=arguments,
                )
            return 0
        matching = match_levels(survey, column, variable, levels, _choice(draft, variable))
        _show_labels(draft, variable, column, matching)
    return len(matching.unmatched)


def _show_labels(draft: Draft, variable: str, column: str, matching: Matching) -> None:
    counts = draft.survey().labels(column).value_counts()
    by_hand = [label for label in counts.index if label in _choice(draft, variable).levels]
    status = f"{len(matching.targets):,} of {text.count(len(counts), 'label')} matched"
    if matching.left_out:
        status += f"; left out: {listed(matching.left_out, 3)}"
    seen = set(matching.targets.values())
    unseen = [level for level in matching.levels if level not in seen]
    if unseen and not matching.unmatched:
        status += f". Nobody is in {listed(unseen, 3)}, so the model will estimate it"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(text.markdown(status + "."), width="stretch")
        with st.popover("Edit", key=draft.key("edit", variable)):
            label = st.selectbox("Label", counts.index, key=draft.key("label", variable))
            if label is not None:
                _show_label(draft, variable, label, counts[label], matching, "edit")
    shown = [*matching.unmatched, *by_hand][:_MOST_SHOWN]
    shown = [label for label in counts.index if label in shown]
    for position, label in enumerate(shown):
        if position % 2 == 0:
            places = st.columns(2)
        with places[position % 2]:
            _show_label(draft, variable, label, counts[label], matching, "shown")
    suggestions = {
        label: suggest_level(label, matching.levels)
        for label in shown
        if label in matching.unmatched
    }
    with st.container(horizontal=True):
        for words, levels in (
            ("Accept the suggestions", {label: to for label, to in suggestions.items() if to}),
            ("Leave the unmatched out", dict.fromkeys(matching.unmatched)),
        ):
            if levels:
                changes = {"levels": _choice(draft, variable).levels | levels}
                st.button(
                    words,
                    draft.key(words, variable),
                    on_click=_change,
                    args=(draft, variable),
                    kwargs=changes,
                )


def _show_label(
    draft: Draft, variable: str, label: str, rows: int, matching: Matching, place: str
) -> None:
    levels, key = draft.population().levels(variable), draft.key(place, variable, label)
    current = [level for level in levels if matching.merged(level) == matching.targets.get(label)]

    def rematch() -> None:
        picked, choice = st.session_state[key], _choice(draft, variable)
        added = [level for level in picked if level not in current and level != LEAVE_OUT]
        picked = added if label in matching.left_out else picked
        targets = {other: level for other, level in choice.levels.items() if other != label}
        if picked:
            targets[label] = None if LEAVE_OUT in picked else picked[0]
        merge = {level: to for level, to in choice.merge.items() if level not in current}
        if len(picked) > 1 and LEAVE_OUT not in picked:
            merge |= dict.fromkeys(picked, " + ".join(picked))
        _change(draft, variable, levels=targets, merge=merge)

    suggestion = suggest_level(label, matching.levels)
    st.multiselect(
        f"{text.markdown(label)} ({text.count(rows, 'row')})",
        [*levels, LEAVE_OUT],
        [LEAVE_OUT] if label in matching.left_out else current,
        key=key,
        on_change=rematch,
        placeholder=f"Suggested: {suggestion}" if suggestion else "Choose a level",
        select_all=False,
        help="Choose the population's level for this label. Choosing several merges them.",
    )


def _show_sample(prepared: Prepared) -> None:
    st.subheader(
        f"{len(prepared.survey):,} of {text.count(prepared.rows, 'row')} are used", anchor=False
    )
    st.markdown("\n".join(f"- {text.markdown(line)}" for line in summary.rows(prepared)[1:]))
    for position, (variable, levels) in enumerate(
        prepared.balance().groupby("variable", sort=False)
    ):
        if position % 2 == 0:
            places = st.columns(2, gap="large")
        largest = levels.nlargest(_MOST_BALANCED, "population").sort_index()
        how = "A long line is an imbalance, which MRP corrects."
        how += f" These are the largest {len(largest)} levels." * (len(largest) < len(levels))
        with places[position % 2]:
            show_figure(
                balance_plot(largest),
                f"Sample against population: {variable}",
                how,
                levels,
                key=f"balance-{position}",
            )
