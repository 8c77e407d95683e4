"""Polls drawn from a large real survey, and scored against what everybody in it said."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

import mrp_core as mrp
from benchmarks.validity.scores import Case, Score, score
from benchmarks.validity.surveys import Survey, load, trial_folder
from mrp_core.model.formula import quote

# A smaller group's share moves in steps so large that any interval holds it too often.
SMALLEST_GROUP = 30
FAMILIES = {"scales": "ordered", "ideology and party": "ordered", "choices": "unordered"}


@dataclass(frozen=True)
class Polls:
    survey: str
    questions: str
    predictors: str = "one"
    respondents: int = 1000
    population: str = "finite"
    """`finite`: as in the study. The others draw with replacement, as from a country like the
    survey, and estimate expected shares: from its `cells`, from its `margins` by area, or with its
    own weights, which make the truth too (`weighted`)."""

    def __str__(self) -> str:
        return (
            f"{self.survey}, {self.questions}, n={self.respondents}, "
            f"{self.predictors} predictor, {self.population}"
        )

    def __call__(self, replicate: int) -> dict[str, Score]:
        survey, rng = load(self.survey), np.random.default_rng([replicate, self.respondents])
        questions = survey.questions[self.questions]
        question, area = questions[replicate % len(questions)], survey.areas.columns[0]
        variables, is_finite = [area, *survey.demographics], self.population == "finite"
        everyone = survey.people[[*variables, question]].assign(
            n=survey.people["weight"] if self.population == "weighted" else 1
        )
        everyone = everyone[everyone[question].notna() & (everyone["n"] > 0)]
        poll = everyone.take(rng.choice(len(everyone), self.respondents, replace=not is_finite))
        formula = f"{quote(question)} ~ {self._terms(survey)}"
        family = FAMILIES.get(self.questions)

        if self.population == "margins":
            margins = everyone.melt(area, survey.demographics, value_name="level").value_counts()
            recipe = mrp.Recipe(formula=formula, question={"family": family})  # type: ignore[arg-type]
            tables = {"margins": margins.reset_index(name="n"), "areas": survey.areas}
            analysis = mrp.run_recipe(recipe, survey=poll.drop(columns="n"), **tables)
            estimate = analysis.poststratify
        else:
            weights = "n" if self.population == "weighted" else None
            fit = mrp.fit(formula, poll, areas=survey.areas, family=family, weights=weights)  # type: ignore[arg-type]
            cells = everyone.groupby(variables, observed=True, as_index=False)["n"].sum()

            def estimate(by):  # type: ignore[no-untyped-def,misc]
                return fit.poststratify(cells, by=by, finite=is_finite)

        def scored(*by: str) -> Score:
            keys = [everyone[name] for name in by] or [pd.Series(0, everyone.index)]
            said = everyone["n"].groupby([*keys, everyone[question]], observed=True).sum()
            said = said.unstack(fill_value=0)
            said = said[everyone.groupby(keys, observed=True).size() >= SMALLEST_GROUP]
            return score(estimate(list(by)), said.div(said.sum(axis=1), axis=0))

        groups = pd.DataFrame([scored(name) for name in survey.demographics[1:]])
        scores = {"nation": scored(), "areas": scored(area), "groups": groups.mean().to_dict()}
        if is_finite:
            scores["crossed groups"] = scored(*survey.demographics[1:])
            scores["groups in areas"] = scored(area, survey.demographics[1])
        return scores

    def _terms(self, survey: Survey) -> str:
        area, *predictors = survey.areas.columns
        first = {"no": "1", "one": predictors[0], "pooled": f"pooled({', '.join(predictors)})"}
        groups = (f"(1|{name})" for name in [*survey.demographics, area])
        return " + ".join([first[self.predictors], *groups])


def cases() -> list[Case]:
    binary = [("cces-2016", "all"), ("lax-phillips", "all")]
    others = [("cces-2016", "scales"), ("cces-2016", "choices")]
    polls = [(Polls("cces-2016", "ideology and party", respondents=5000), 60)]
    polls += [(Polls("cces-2016", "all", population=kind), 260) for kind in ("cells", "margins")]
    if trial_folder():
        binary += product(["cces2010", "cces2016"], ["political", "non-political"])
        others += product(["cces2016"], ["scales", "choices"])
        polls += [(Polls("cces2018", "political"), 200)]
        polls += [(Polls("california-schools", "non-political", respondents=500), 300)]
        polls += [(Polls(*each, "one", 2000, "weighted"), 280) for each in binary[2:]]
    for each, predictors in product(binary, ["no", "one", "pooled"]):
        polls += [(Polls(*each, predictors), 280), (Polls(*each, predictors, 5000), 140)]
    polls += [(Polls(*each), 90) for each in others]
    return [Case(str(each), each, replicates) for each, replicates in polls]
