"""The study on screen, and what must be said of it wherever its results appear."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from mrp_analysis.study.design import YARDSTICKS
from mrp_data.builtin import DATASETS
from mrp_data.dataset import Dataset
from mrp_ui import text
from mrp_ui.export import table_bytes
from mrp_ui.saved import Subject
from mrp_ui.show import download, set_subject

# An optional column of a saved study: how many of its planned runs were never made.
NOT_RUN = "runs_not_made"


@dataclass(frozen=True)
class ShownStudy:
    name: str
    runs: pd.DataFrame
    data: Dataset | None  # None for a saved study of some other data set
    not_run: int = 0
    is_full: bool = False  # whether it plans all that the data set allows

    @property
    def data_title(self) -> str:
        if self.data is not None:
            return self.data.title
        name = self.runs["dataset"].iloc[0]
        return DATASETS[name].title if name in DATASETS else name

    @property
    def source(self) -> str:
        """The data, as a saved figure names it."""
        return self.data_title + (", unfinished study" if self.unfinished else "")

    @property
    def lacks_questions(self) -> bool:
        total = len(self.data.binary_questions) if self.data else 0
        return self.runs["question"].nunique() < total

    @property
    def questions(self) -> str:
        """Such as "13 of 39 questions"."""
        count = self.runs["question"].nunique()
        if self.data and self.lacks_questions:
            return f"{count} of {len(self.data.binary_questions)} questions"
        return text.count(count, "question")

    @property
    def unfinished(self) -> str:
        """How far a stopped study got. A file that does not record it may still be uneven."""
        if self.not_run:
            return f"stopped with {text.count(self.not_run, 'run')} still to make"
        uneven = self.runs.groupby("question").size().nunique() > 1
        return "some questions have fewer runs than others" if uneven else ""

    def asked(self, question: str) -> str:
        known = self.data.questions if self.data else {}
        return known[question].title if question in known else question

    def levels_including(self, groups: Iterable[str]) -> list[str]:
        """In their own order, the levels of the cell variable that these groups belong to."""
        if self.data is None:
            return []
        every = (self.data.population[name] for name in self.data.cell_variables)
        levels = (list(map(str, column.astype("category").cat.categories)) for column in every)
        return next((found for found in levels if set(groups) <= set(found)), [])

    def introduce(self) -> None:
        """Say what the runs are and what they lack, on the page and in whatever is saved."""
        runs, counts = self.runs, self.runs["status"].value_counts()
        sentence = (
            f"{self.name} of {self.data_title}: {self.questions}; "
            f"{text.count(len(runs), 'run')}; {counts.get('failed', 0):,} failed"
        )
        if "unsupported" in counts:
            sentence += f"; {counts['unsupported']:,} not possible on this data"
        if self.data and "pres_vote" in self.data.predictors:
            sentence += f". Presidential vote: {self.data.predictors['pres_vote']}"
        reasons = runs.loc[runs["status"] != "ok", "problem"].unique()[:5]
        st.caption(
            text.markdown(f"{sentence}."),
            help="\n".join(f"- {text.markdown(reason)}" for reason in reasons) or None,
        )
        if self.data is None:
            other = text.markdown(self.data_title)
            st.info(f"This saved study is of {other}, not of the data set in the menu.")
        if self.unfinished:
            st.warning(f"This study is unfinished, so all is provisional: {self.unfinished}.")
        alone = runs["question"].nunique() == 1
        if alone:
            st.info("One question gives no intervals, since they measure how questions differ.")
        set_subject(
            question=self.asked(runs["question"].iloc[0]) if alone else self.questions,
            model=text.count(len(set(runs["variant"]) - set(YARDSTICKS)), "variant"),
            data=self.source,
        )

    def offer_runs(self) -> None:
        """A file that this page can open again, so it gains none of the subject's columns."""
        runs = self.runs.assign(**{NOT_RUN: self.not_run}) if self.not_run else self.runs
        subject = Subject(self.questions, data=self.source)
        download("Save these runs", lambda: table_bytes(runs, ".csv"), "study.csv", subject)
