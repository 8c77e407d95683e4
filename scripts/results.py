"""Print the tables of docs/results.md, as Markdown.

    python scripts/results.py [SECTION ...]

With no section named, it prints them all. The 2010 CCES is not built in: set `CCES_2010` to a file
of it whose yes/no columns are named lib_*.
"""

import os
import sys
from collections.abc import Callable
from typing import Any

import pandas as pd

import mrp_core as mrp
from mrp_analysis.study.comparison import group_errors
from mrp_analysis.study.fit_measures import rank_fit_measures
from mrp_analysis.study.results import describe_problems, succeeded
from mrp_data.dataset import Dataset

PREDICTORS = ["pres_vote", "ideology", "religious_conservative", "dpsp"]
SINGLE = [f"baseline+{name}" for name in PREDICTORS]
POINTS = ["mean_error", "median_error", "expected_error", "truth_noise", "raw_error"]
POINTS += ["congruence", "expected_congruence"]


def show(table: pd.DataFrame, hundredfold: list[str] = POINTS) -> None:
    table = table.assign(**{name: 100 * table[name] for name in hundredfold if name in table})
    lines = [list(table), ["---"] * table.shape[1]]
    lines += [
        [f"{value:.2f}" if isinstance(value, float) else value for value in row]
        for row in table.itertuples(index=False)
    ]
    print("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines), end="\n\n", flush=True)


def show_means(runs: pd.DataFrame, by: list[str], metrics: list[str]) -> None:
    show(succeeded(runs).groupby(by, sort=False)[metrics].mean().reset_index())


def show_claims(runs: pd.DataFrame, metrics: list[str] | None = None) -> None:
    claims = mrp.judge_claims(runs).query("verdict != 'not testable'")
    claims = claims[claims["metric"].isin(metrics)] if metrics else claims
    in_points = claims["metric"].isin(["median_error", "width"])
    claims.loc[in_points, ["difference", "lower", "upper"]] *= 100
    show(claims.drop(columns=["needs", "compared"]))


def cces_2010() -> list[Dataset]:
    """The 2010 survey, with the state predictors of lax-phillips, if its file is given."""
    if "CCES_2010" not in os.environ:
        print("The 2010 survey is skipped: set CCES_2010 to the file's path.\n")
        return []
    survey = mrp.read_table(os.environ["CCES_2010"])
    questions = [name for name in survey if name.startswith("lib_")]
    areas = mrp.load_dataset("lax-phillips").areas
    return [mrp.survey_dataset(survey, questions, areas=areas, name="CCES 2010")]


def study(data: Dataset | None = None, **design: Any) -> pd.DataFrame:
    data = data or mrp.load_dataset("lax-phillips")
    runs = mrp.run_study(data, **design)
    print(*data.notes, f"{data.name}: {describe_problems(runs)}\n")
    return runs


def variants() -> None:
    runs = study()
    metrics = ["mean_error", "median_error", "correlation", "congruence", "shrinkage"]
    show_means(runs, ["variant"], metrics)
    show_claims(runs)


def sizes() -> None:
    chosen = ["baseline", "recommended"]
    runs = study(variants=chosen, sizes=[250, 500, 1000, 2500, 5000, 10_000, None], samples=4)
    fitted = runs[runs["variant"].isin(chosen)].sort_values(["variant", "size"])
    show_means(fitted, ["variant", "size"], ["mean_error", "correlation", "shrinkage"])
    show_claims(runs)


def trust() -> None:
    metrics = ["expected_error", "mean_error", "truth_noise", "expected_congruence", "congruence"]
    chosen = ["baseline", "baseline+pres_vote", "recommended"]
    for data in [mrp.load_dataset("lax-phillips"), mrp.load_dataset("cces-2016"), *cces_2010()]:
        runs = study(data, variants=chosen, samples=5, intervals=True)
        show_means(runs[runs["variant"].isin(chosen)], ["variant"], metrics)


def measures() -> None:
    chosen = ["baseline", *SINGLE, "baseline+pres_vote+dpsp", "recommended", "no_demographics"]
    chosen += ["baseline+pres_vote+religious_conservative", "region", "paired"]
    runs = study(variants=chosen, samples=3, intervals=True)
    show(rank_fit_measures(runs).drop(columns="measure"))
    show_claims(runs, ["state_sd", "width"])


def groups() -> None:
    runs = study(variants=["baseline", "recommended", "recommended+state_race"], groups="race")
    errors = group_errors(runs).pivot(index="variant", columns="group", values="estimate")
    show((100 * errors).reset_index())


def dpsp() -> None:
    data = mrp.load_dataset("lax-phillips")
    derived = mrp.derive_dpsp(data.survey, data.binary_questions, direction="pid2")
    used = (derived.questions["left_out"] == "").sum()
    published = data.areas.set_index("state")["dpsp"]
    embedded = mrp.load_dataset("cces-2016").areas.set_index("state")["dpsp"]
    # pid2 is 1 for Republicans, so this DPSP runs the other way from the published one.
    print(f"lax-phillips, from {used} questions: {published.corr(-derived.scores):.2f}")
    print(f"cces-2016: {published.corr(embedded):.2f}\n")


def religion() -> None:
    parts = ["baseline", "religion", "income"]
    for data in cces_2010():
        runs = study(data, variants=[*parts, *(f"{part}+pres_vote" for part in parts)])
        show_means(runs, ["variant"], ["mean_error", "median_error", "correlation"])
        show_claims(runs)


def election() -> None:
    data = mrp.load_dataset("election-1988")
    settings = [("complete_pooling", None), ("paper", None), ("paper", "all")]
    rows = [
        {"variant": variant, "poll": poll or "last"}
        | mrp.run_trial(data, "bush", variant, None, poll=poll).metrics
        for variant, poll in settings
    ]
    show(pd.DataFrame(rows)[["variant", "poll", "mean_error", "raw_error", "correlation"]])


SECTIONS: list[Callable[[], None]] = [variants, sizes, trust, measures, groups, dpsp]
SECTIONS += [religion, election]

if __name__ == "__main__":
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"## {section.__name__}\n")
            section()
