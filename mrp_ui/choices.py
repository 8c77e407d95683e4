"""What a visitor chose to fit, and the analysis that it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

import mrp_core as mrp
from mrp_analysis.analysis import Analysis
from mrp_analysis.target import find_target
from mrp_analysis.upload import AS_PREPARED, Upload
from mrp_core.families import FAMILIES, FamilyName
from mrp_core.fitting import Engine
from mrp_data.dataset import Dataset
from mrp_ui import controls
from mrp_ui.cache import SharedCache
from mrp_ui.report import summary
from mrp_ui.show import set_subject
from mrp_ui.snippets import recipe_code
from mrp_ui.titles import priors_in_words, variant_title

# A fit to a large sample can hold a hundred times the draws of a small one, so fewer are kept.
_SMALL_FITS, _LARGE_FITS = SharedCache(64), SharedCache(6)


@dataclass(frozen=True)
class Choices:
    """Everything that decides an analysis. The names are those of `mrp.run_trial`."""

    data: Dataset | Upload
    question: str
    variant: str
    size: int | None = 1000
    sample: int = 1
    poll: str | None = None
    family: FamilyName | None = None
    engine: Engine = "fast"
    priors: controls.Priors = ()
    prior_width: float = 1.0

    @property
    def title(self) -> str:
        if isinstance(data := self.data, Upload) and self.question in data.analyses:
            return summary.title(data.analyses[self.question])  # it says which answers count as yes
        return data.question(self.question).title

    @property
    def options(self) -> dict:
        """The keywords that are not at their defaults."""
        options: dict = {"poll": self.poll, "family": self.family, "engine": self.engine}
        options |= {"priors": dict(self.priors)} if self.priors else {}
        options |= {"prior_width": self.prior_width} if self.prior_width != 1 else {}
        return {name: value for name, value in options.items() if value not in (None, "fast")}

    def run(self, on_cancel: Callable[[], Any] | None = None) -> Analysis:
        """From the cache, or with progress and Cancel."""
        data, asked = self.data, (self.question, self.variant)

        def compute() -> Analysis:
            if isinstance(data, Upload):
                return data.run(*asked, progress=progress, **self.options)
            sample = (self.size, self.sample)
            return mrp.run_trial(data, *asked, *sample, progress=progress, **self.options)

        large = data.survey_is_population and (self.size or 10**9) > 2000
        heavy = large or self.engine == "pymc" or "state_all" in self.variant
        with controls.fitting(self, self.engine, on_cancel) as progress:
            return (_LARGE_FITS if heavy else _SMALL_FITS).get(self, compute, progress)

    def code(self, name: str = "analysis") -> str:
        """The Python that makes the analysis."""
        if isinstance(self.data, Upload):
            return f"{name} = mrp.run_recipe({recipe_code(self.run().recipe)})"
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return (
            f'{name} = mrp.run_trial(mrp.load_dataset("{self.data.name}"), "{self.question}", '
            f'"{self.variant}", size={self.size}, sample={self.sample}{options})'
        )

    def run_as_subject(self) -> Analysis:
        """The analysis. Whatever is saved from the rest of the page says what these choices are."""
        analysis = self.run()
        model = [variant_title(self.variant, self.data)]
        if self.variant == AS_PREPARED:
            model = [str(analysis.recipe.formula)]
        model += [FAMILIES[self.family].title] if self.family else []
        model += [controls.ENGINES[self.engine]] if self.engine != "fast" else []
        if priors := analysis.recipe.priors:
            model.append(f"priors {priors_in_words(priors.items())}")
        source = self.data.title + (f", poll {self.poll}" if self.poll else "")
        each = f" a {analysis.period}" if analysis.period else ""
        source += f", {self.size:,} respondents{each}, sample {self.sample}" if self.size else ""
        set_subject(question=summary.title(analysis), model=", ".join(model), data=source)
        set_subject(answers=summary.yes_answers(analysis))
        return analysis


def choose(*, over_time: bool = False) -> Choices:
    """Draw the whole sidebar for a page that fits one model."""
    data = controls.choose_data(over_time=over_time)
    question = controls.choose_question(data)
    family = controls.choose_family(data.question(question))
    variant = controls.choose_variant(data)
    size, sample = None, 1
    with st.sidebar:
        if isinstance(data, Dataset):
            size = controls.choose_size(find_target(data, question).available, data.period)
            sample = controls.choose_sample(disabled=size is None)
        engine = controls.choose_engine()
    priors = controls.choose_priors()
    return Choices(data, question, variant, size, sample, None, family, engine, priors)
