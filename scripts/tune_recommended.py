"""Choose `recommended` on the odd-numbered questions and score it on the even, then the reverse.

    python scripts/tune_recommended.py

Questions about party or vote are left out, since party as a cell variable nearly answers them.
The comparator is the baseline with the single state predictor that does best on the scored half.
"""

from functools import partial
from typing import NamedTuple
from unittest.mock import patch

import pandas as pd
from tqdm import tqdm

import mrp_core as mrp
from mrp_analysis.metrics import accuracy
from mrp_analysis.study.comparison import over_questions
from mrp_analysis.target import find_target
from mrp_core.model import priors
from mrp_core.model.variants import variant_formula
from mrp_data.dataset import Dataset

SEED, SIZE, SAMPLES = 1, 1000, 10
LEFT_OUT = ("pid", "rvote", "rcontrol")
ALL = "pres_vote, ideology, religious_conservative, dpsp"


class Model(NamedTuple):
    """The terms added to the baseline, and the prior scale of the pooled coefficients' SD."""

    terms: str
    pooled: float = priors.GROUP_SD_SCALE / 4


SCALES = (0.5, 0.125)
CANDIDATES = {
    "independent": Model(ALL.replace(",", " +")),
    "index": Model(f"index({ALL})"),
    "pooled, region": Model(f"pooled({ALL}) + (1|region)"),
    **{f"pooled {scale}": Model(f"pooled({ALL})", scale) for scale in SCALES},
}


def errors(data: Dataset, question: str, model: Model) -> float:
    """The mean error, over samples, of the baseline with further terms."""
    target = find_target(data, question)
    formula = f"{variant_formula('baseline', data, question)} + {model.terms}"
    total = 0.0
    pooled = partial(priors.pooled, predictors=priors.GROUP_SD_SCALE / model.pooled)
    with patch.object(priors, "pooled", lambda family, name, _: pooled(family, name)):
        for sample in range(1, SAMPLES + 1):
            rows = target.draw(SIZE, sample, SEED)
            fit = mrp.fit(formula, rows, areas=data.areas, seed=sample, mean_only=True)
            table = fit.poststratify(target.population(fit.formula.columns), by="state").table()
            truth = target.truth[table["state"]].to_numpy()
            total += accuracy(table["estimate"].to_numpy(), truth)["mean_error"]
    return total / SAMPLES


def main() -> None:
    data = mrp.load_dataset("lax-phillips")
    questions = sorted(q for q in data.questions if not any(word in q for word in LEFT_OUT))
    models = {name: Model(name) for name in data.predictors} | CANDIDATES
    models |= {
        f"{name}+party": model._replace(terms=f"{model.terms} + (1|party)")
        for name, model in CANDIDATES.items()
    }
    rows = [
        {name: 100 * errors(data, question, model) for name, model in models.items()}
        for question in tqdm(questions, disable=None)
    ]
    table = pd.DataFrame(rows, pd.Index(questions, name="question"))
    halves = {"odd": table.iloc[::2], "even": table.iloc[1::2]}
    print(pd.DataFrame({name: half.mean() for name, half in halves.items()}).round(3), end="\n\n")
    held_out = []
    for tuned, scored in (("odd", "even"), ("even", "odd")):
        chosen = str(halves[tuned][list(CANDIDATES)].mean().idxmin())
        comparator = str(halves[scored][list(data.predictors)].mean().idxmin())
        print(f"Tuned on {tuned}: {chosen}. Comparator on {scored}: {comparator}.")
        columns = {comparator: "comparator", chosen: "recommended"}
        columns[f"{chosen}+party"] = "recommended+party"
        held_out.append(halves[scored][list(columns)].rename(columns=columns))
        print(held_out[-1].mean().round(3).to_dict())
    scores = pd.concat(held_out)
    print(f"\nHeld out, {len(scores)} questions: comparator {scores['comparator'].mean():.3f}")
    for name in ("recommended", "recommended+party"):
        gains = (scores["comparator"] - scores[name]) / scores["comparator"].mean()
        gain, lower, upper = over_questions(gains)
        print(f"{name} {scores[name].mean():.3f}: {gain:.1%} lower ({lower:.1%} to {upper:.1%})")


if __name__ == "__main__":
    main()
