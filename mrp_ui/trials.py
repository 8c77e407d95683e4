"""Trials on built-in data: their settings, and results that all visitors share."""

import time
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd
import streamlit as st

import mrp_core as mrp
from mrp_analysis.target import find_target
from mrp_analysis.trial import Trial
from mrp_core.estimates import Estimates
from mrp_core.fitting import Engine
from mrp_data.dataset import Dataset
from mrp_data.geography.outlines import Outlines, us_states
from mrp_ui import controls, text, url
from mrp_ui.cache import SharedCache

# A fit to a large sample can hold a hundred times the draws of a small one, so fewer are kept.
_SMALL_TRIALS, _LARGE_TRIALS = SharedCache(64), SharedCache(6)
_SMALL_CROSSINGS, _LARGE_CROSSINGS = SharedCache(32), SharedCache(2)


@dataclass(frozen=True)
class Settings:
    """Everything that decides a trial. The names are those of `mrp.run_trial`."""

    data: Dataset
    question: str
    variant: str
    size: int | None = 1000
    sample: int = 1
    poll: str | None = None
    family: str | None = None
    engine: Engine = "fast"

    @property
    def title(self) -> str:
        return self.data.questions[self.question].title

    def code(self, *last_lines: str) -> str:
        """The Python that repeats the trial."""
        options = f"size={self.size}, sample={self.sample}"
        for name, default in (("poll", None), ("family", None), ("engine", "fast")):
            if getattr(self, name) != default:
                options += f', {name}="{getattr(self, name)}"'
        return "\n".join(
            [
                "import mrp_core as mrp\n",
                f'data = mrp.load_dataset("{self.data.name}")',
                f'trial = mrp.run_trial(data, "{self.question}", "{self.variant}", {options})',
                *(last_lines or ["table = trial.table()"]),
            ]
        )


@dataclass(frozen=True, eq=False)
class Result:
    settings: Settings
    trial: Trial = field(repr=False)
    seconds: float

    @property
    def table(self) -> pd.DataFrame:
        return self.trial.state_table

    @cached_property
    def outlines(self) -> Outlines:
        return us_states().only(self.table["state"])

    @property
    def groups(self) -> list[str]:
        """The cell variables that the model can tell apart."""
        used = set(self.trial.fit.formula.columns)
        used |= {name for name, code in (("sex", "female"), ("race", "black")) if code in used}
        return [name for name in self.settings.data.cell_variables if name in used]

    def poststratify(self, by: list[str] | None) -> Estimates:
        if by == ["state"]:
            return self.trial.estimates
        key = (self.settings, tuple(by or ()))
        cache = _LARGE_CROSSINGS if len(by or ()) > 2 else _SMALL_CROSSINGS
        with st.spinner("Adding up the cells"):
            return cache.get(key, lambda: self.trial.poststratify(by))

    def describe(self) -> str:
        """One Markdown sentence on where the result comes from."""
        sampled, everyone = len(self.trial.sample), len(self.trial.target.respondents)
        who = f"{sampled:,} of the" if sampled < everyone else "all"
        return text.markdown(
            f"Multilevel regression and poststratification (MRP) on {who} {everyone:,} people who "
            f"answered in {self.settings.data.title}. The truth is what they all said."
        )


def choose_settings() -> Settings:
    """Draw the whole sidebar for a page that fits one model."""
    data = controls.choose_dataset()
    question = controls.choose_question(data)
    family = None
    if data.questions[question].family == "ordered":
        kinds = {"ordered": "Ordered", "unordered": "Unordered"}
        kind = url.choose(
            st.sidebar.segmented_control,
            "Treat the answers as",
            "family",
            kinds,
            required=True,
            help="Ordered answers are steps on one scale. Unordered ones are separate choices.",
        )
        family = None if kind == "ordered" else kind
    variant = controls.choose_variant(data)
    size = controls.choose_size(len(find_target(data, question, None).respondents))
    with st.sidebar:
        sample = controls.choose_sample(disabled=size is None)
        engine = controls.choose_engine()
    return Settings(data, question, variant, size, sample, family=family, engine=engine)


def run(settings: Settings, *, switch: str = "engine") -> Result:
    """The trial for some settings, from the cache or with progress and Cancel."""

    def compute() -> Result:
        start = time.perf_counter()
        trial = mrp.run_trial(**vars(settings), progress=progress)
        trial.estimates  # noqa: B018 - poststratifying is part of the time taken
        return Result(settings, trial, time.perf_counter() - start)

    large = settings.data.survey_is_population and (settings.size or 10**9) > 2000
    heavy = large or settings.engine == "pymc" or "state_all" in settings.variant
    with controls.fitting(settings, settings.engine, switch=switch) as progress:
        return (_LARGE_TRIALS if heavy else _SMALL_TRIALS).get(settings, compute, progress)
