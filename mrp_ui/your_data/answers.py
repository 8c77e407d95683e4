"""How each answer to one question counts."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mrp_analysis.preparation.amounts import is_continuous
from mrp_analysis.preparation.question import BLANK, besides, describe, settle, stray_codes
from mrp_analysis.recipe import Question
from mrp_core.errors import InputError, listed
from mrp_data.files.labels import as_band, as_number, label_key
from mrp_data.files.table import Table
from mrp_ui import text
from mrp_ui.figures.sample import answer_bars
from mrp_ui.show import show_figure
from mrp_ui.units import NUMBER
from mrp_ui.your_data.widgets import ask, choose_column, key_of, show_choice

KINDS = {
    "binary": "Yes or no",
    "ordered": "An ordered scale",
    "ordered_probit": "A scale on which groups only shift (ordered probit)",
    "unordered": "Unordered choices",
    "continuous": "A number, such as a score or an income",
    "counts": "Counts of yes out of a total",
}
_MOST_BARS = 25
_MOST_OFFERED = 1000
_OFFERS = {"leave_out": "Leave out {}", "keep": "{} is a real answer", "no": "Count {} as no"}


@dataclass
class AnswerControls:
    """The controls for a question as the recipe has it `given`. They `save` a changed one."""

    survey: Table
    given: Question
    save: Callable[[Question], None]
    place: str = "question"  # tells apart the controls of two questions on one page

    def __post_init__(self) -> None:
        self.column = self.survey.column(str(self.given.column))
        self.is_amount = is_continuous(self.survey, self.column)
        self.shown = self._as_counted()
        self.rows = self._tally()
        self.labels = list(self.rows.index)
        if BLANK in (*self.given.no, *self.given.leave_out):
            self.labels.append(BLANK)
        if not self.shown.are_shares:  # a menu of every income would freeze the browser
            common = self.rows.nlargest(_MOST_OFFERED).index
            left_out = set(map(label_key, self.shown.leave_out))
            self.labels = [x for x in self.labels if x in common or label_key(x) in left_out]
        self.kind = "counts" if self.given.trials is not None else self.shown.family or "binary"

    def _tally(self) -> pd.Series:
        """The rows with each answer. Amounts may have more values than a column has labels."""
        survey, column = self.survey, self.column
        if self.shown.are_shares and not (self.is_amount and self.given.trials is not None):
            return survey.labels(column).value_counts().rename(str)
        rows = pd.Series(survey.frequencies(column))
        tally = rows.groupby(survey.texts(column), sort=False).sum()
        return tally.drop("", errors="ignore")

    def _as_counted(self) -> Question:
        """With the roles that a fit would give its answers, as far as they are plain."""
        question = self.given
        with suppress(InputError):  # `show_outcome` reports it
            return settle(self.survey, question)
        named = (*question.yes, *question.no, *question.order, *question.leave_out)
        blanks = besides(self.survey.non_answers(self.column), named)
        family = question.family or ("ordered" if question.order else None)
        family = family or ("continuous" if self.is_amount and not question.yes else None)
        return question.changed(family=family, leave_out=(*question.leave_out, *blanks))

    def as_kind(self, kind: str) -> Question:
        shown = self.shown
        if kind == "counts":
            return Question(column=shown.column, trials="")
        if kind != "continuous":
            self.survey.labels(self.column)  # which refuses too many, before the choice is made
        question = Question(column=shown.column, leave_out=shown.leave_out).changed(family=kind)
        if kind == "binary":
            return question.changed(yes=shown.yes, no=self._the_rest(shown.yes, shown.leave_out))
        return question.changed(order=self.given.order if shown.is_ordered else ())

    def choose_kind(self, kinds: dict[str, str], kind: str, change: Callable[[str], None]) -> None:
        ask(st.selectbox, "Kind of answer", kind, change, self.place, options=kinds)

    def choose_roles(self) -> None:
        if self.kind == "counts":
            choose_column(
                "Out of",
                self.survey,
                self.given.trials,
                lambda column: self.save(self.given.changed(trials=column or "")),
                place=self.place,
            )
            return
        if self.kind == "binary":
            self.choose_yes("Counts as yes", "Left out")
        else:
            self._choose_kept()
        self.show_outcome()

    def pick(
        self,
        label: str,
        chosen: Iterable[str],
        change: Callable[[list[str]], None],
        hint: str | None = None,
    ) -> None:
        """Pick among the answers, starting from the recipe's, however it spells them."""
        spelled = {label_key(answer): answer for answer in self.labels}
        value = [spelled[key] for key in map(label_key, chosen) if key in spelled]
        style: dict[str, Any] = {"placeholder": "Choose answers", "select_all": False, "help": hint}
        ask(st.multiselect, label, value, change, self.place, options=self.labels, **style)

    def choose_yes(self, label: str, left_out: str) -> None:
        def change(yes: Sequence[str], out: Sequence[str]) -> None:
            no = self._the_rest(yes, out)
            self.save(self.shown.changed(family="binary", yes=yes, no=no, leave_out=out))

        yes, out = self.shown.yes, self.shown.leave_out
        hint = "Every other answer counts as no."
        self.pick(label, yes, lambda new: change(new, besides(out, new)), hint)
        self.pick(left_out, out, lambda new: change(besides(yes, new), new))

    def _the_rest(self, yes: Sequence[str], leave_out: Sequence[str]) -> tuple[str, ...]:
        """The answers that count as no. A code such as 99 waits for the visitor's word."""
        strays = filter(as_band, stray_codes(self.survey, self.column, self.labels))
        waiting = besides(strays, self.shown.no)
        return besides(self.labels, (*yes, *leave_out, *waiting)) if yes else ()

    def _choose_kept(self) -> None:
        shown, label = self.shown, "Order, lowest first"

        def leave_out(answers: list[str]) -> None:
            order = shown.order if shown.is_ordered or not shown.has_categories else self.labels
            roles = {"order": besides(order, answers), "keep": besides(shown.keep, answers)}
            self.save(shown.changed(**roles, leave_out=answers))

        def put_in_order(answers: list[str]) -> None:
            self.save(shown.changed(order=answers, leave_out=besides(shown.leave_out, answers)))

        self.pick("Left out", shown.leave_out, leave_out)
        if shown.keep:
            undo = partial(self.save, shown.changed(keep=()))
            show_choice(f"Kept as real answers: {listed(shown.keep, 12)}.", undo, self.place)
        if shown.is_ordered:
            # A box that the visitor has cleared stays empty, for them to fill.
            is_empty = st.session_state.get(key_of(label, self.place)) == []
            order = () if is_empty and not self.given.order else shown.order
            hint = "To change it, clear the box and pick the answers from lowest to highest."
            self.pick(label, order, put_in_order, hint)

    def show_outcome(self) -> None:
        """How the answers count, or what is still to be decided."""
        given, shown = self.given, self.shown
        try:
            st.caption(text.markdown(describe(settle(self.survey, given))))
        except InputError as error:
            (st.error if given.yes or given.order else st.info)(text.markdown(error))
            offers = {r.choice: [r.value] for r in error.remedies if r.value}
            new = besides(self.labels, (*shown.yes, *shown.no, *shown.leave_out))
            if new and given.yes and given.no:
                offers["no"] = list(new)
            with st.container(horizontal=True):
                for role in filter(offers.__contains__, _OFFERS):
                    mended = shown.changed(**{role: (*getattr(shown, role), *offers[role])})
                    words = text.markdown(_OFFERS[role].format(listed(offers[role])))
                    st.button(words, key_of(role, self.place), on_click=self.save, args=(mended,))

    def show_counts(self) -> None:
        if self.kind == "counts":
            return
        shown = self.shown
        groups = {
            "Left out": shown.leave_out,
            "Kept": shown.order,
            "Yes": shown.yes,
            "No": shown.no,
        }
        roles = {label_key(answer): role for role, answers in groups.items() for answer in answers}
        counts = pd.DataFrame({"answer": list(self.rows.index), "rows": self.rows.to_numpy()})
        unnamed = "Other" if shown.are_shares else "Kept"
        counts["role"] = [roles.get(label_key(answer), unnamed) for answer in self.rows.index]
        if not shown.are_shares:
            counts = _in_ranges(counts)
        if blank := self.survey.rows - self.rows.sum():
            counts.loc[len(counts)] = [BLANK, blank, roles.get(BLANK, "Left out")]
        commonest = counts.nlargest(_MOST_BARS, "rows").sort_index()
        how = "How many rows give each answer, coloured by how it counts."
        show_figure(answer_bars(commonest), "Answers", how, counts, key=self.place)


def _in_ranges(counts: pd.DataFrame) -> pd.DataFrame:
    """The numbers that are kept in a dozen ranges of equal width, then any other answers."""
    numbers = counts["answer"].map(as_number).astype(float).where(counts["role"] == "Kept")
    if numbers.nunique() <= _MOST_BARS:
        return counts
    rows = counts["rows"].groupby(pd.cut(numbers, 12), observed=False).sum()
    ends = (map(NUMBER.write, (max(at.left, numbers.min()), at.right)) for at in rows.index)
    ranges = {"answer": list(map(" to ".join, ends)), "rows": rows.to_numpy(), "role": "Kept"}
    return pd.concat([pd.DataFrame(ranges), counts[numbers.isna()]], ignore_index=True)
