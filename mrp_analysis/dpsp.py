"""The demographically purged state predictor (DPSP) of Lax and Phillips (2013)."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mrp_analysis.modelling.fit import fit
from mrp_core.errors import InputError, listed
from mrp_core.model.description import Progress
from mrp_core.model.formula import quote
from mrp_core.model.variants import DEMOGRAPHICS

# Correlations among respondents, in absolute value.
BARELY_RELATED = 0.1
NEAR_DUPLICATE = 0.6


@dataclass(frozen=True)
class Dpsp:
    """`scores` is in logits, by area. `questions` has each one's sign, or why it was left out."""

    scores: pd.Series
    questions: pd.DataFrame

    def __repr__(self) -> str:
        scores = self.scores.sort_values().to_string(max_rows=6, float_format="{:.2f}".format)
        questions = self.questions.to_string(index=False, float_format="{:.2f}".format)
        return f"DPSP in logits for {len(self.scores):,} areas.\n{scores}\n\n{questions}"


def derive_dpsp(
    survey: pd.DataFrame,
    questions: Sequence[str],
    *,
    direction: str,
    target: str | None = None,
    demographics: Sequence[str] = DEMOGRAPHICS,
    area: str = "state",
    seed: int = 1,
    progress: Progress | None = None,
) -> Dpsp:
    """The area effect that many 0/1 questions share once demographics are allowed for.

    Each question is fitted, on those who answered it, with demographics and no area predictor.
    Its area effects are turned to run with `direction`, a numeric party or ideology column, and
    then averaged. Questions barely related to `direction` are left out. So are `target`, the
    question that the DPSP will help to predict, and its near-duplicates. To judge accuracy, pass
    other respondents than those who define the truth.

    >>> survey = mrp.load_dataset("cces-2016").survey
    >>> dpsp = mrp.derive_dpsp(survey, ["liberal", "born_again"], direction="democrat")
    >>> bool(dpsp.scores["MA"] > dpsp.scores["AL"])
    True
    """
    numeric = list(dict.fromkeys([*questions, direction, *([target] if target else [])]))
    missing = [name for name in [*numeric, *demographics, area] if name not in survey]
    if missing:
        raise InputError(f"The survey has no column {listed(missing)}.")
    for name in numeric:
        if not pd.api.types.is_numeric_dtype(survey[name]):
            raise InputError(f"Column {listed([name])} must hold numbers, such as 0 and 1.")
    chosen = _choose(survey[numeric].astype(float), list(questions), direction, target)
    used = chosen[chosen["left_out"] == ""]
    if len(used) < 2:
        raise InputError(
            f"A DPSP needs at least two questions related to {listed([direction])}, other than "
            f"the target and its near-duplicates; there are {len(used)}."
        )
    groups = " + ".join(f"(1|{quote(name)})" for name in [*demographics, area])
    effects = []
    for position, (question, sign) in enumerate(zip(used["question"], used["sign"], strict=True)):
        if progress:
            progress(position / len(used), f"Fitting {question}")
        answered = survey.loc[survey[question].notna(), [question, *demographics, area]]
        fitted = fit(f"{quote(question)} ~ {groups}", answered, family="binary", seed=seed)
        table = fitted.effects(area)
        effects.append(sign * table["estimate"].set_axis(table[area].tolist()))
    scores = pd.concat(effects, axis=1).mean(axis=1).sort_index()
    return Dpsp((scores - scores.mean()).rename("dpsp").rename_axis(area), chosen)


def _choose(
    answers: pd.DataFrame, questions: list[str], direction: str, target: str | None
) -> pd.DataFrame:
    correlation = answers[questions].corrwith(answers[direction])
    left_out = pd.Series("", index=correlation.index)
    left_out[~(correlation.abs() >= BARELY_RELATED)] = f"barely related to {direction}"
    if target:
        likeness = answers[questions].corrwith(answers[target]).abs()
        left_out[likeness >= NEAR_DUPLICATE] = f"near-duplicate of {target}"
        left_out[left_out.index == target] = "the target"
    sign = correlation.gt(0).map({True: 1, False: -1})
    table = pd.DataFrame({"correlation": correlation, "sign": sign, "left_out": left_out})
    return table.rename_axis("question").reset_index()
