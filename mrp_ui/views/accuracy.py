"""The three figures of Lax and Phillips: error, correlation and shrinkage against spread."""

import pandas as pd
import streamlit as st

import mrp_core as mrp
from mrp_core.errors import InputError
from mrp_core.model.variants import variant_terms
from mrp_data.dataset import Dataset
from mrp_ui import text, url
from mrp_ui.cache import SharedCache
from mrp_ui.controls import UPLOAD, fitting
from mrp_ui.figures import theme
from mrp_ui.figures.scatters import smoothed_scatter
from mrp_ui.show import in_columns, number_row, set_subject, show_figure, show_table
from mrp_ui.snippets import add_code, recipe_code
from mrp_ui.titles import variant_title
from mrp_ui.views.truth import show_metrics

_RUNS = SharedCache(64)
_SPREAD = "SD of true state opinion, points"
_POINTS = ["mean_error", "median_error", "true_sd", "estimate_sd"]
_SUMMARY = ["mean_error", "median_error", "correlation", "shrinkage", "congruence"]
_MEASURES = list(dict.fromkeys([*_SUMMARY, *_POINTS]))
# The column on the vertical axis, its name, and the figure's title and reading.
_FIGURES = [
    ("mean_error", "Mean error, points", "Error", "Lower is better; curves are lowess smooths."),
    ("correlation", "Correlation", "Correlation", "Higher means states in the right order."),
    (
        "estimate_sd",
        "SD of the estimates, points",
        "Shrinkage",
        "Below the dashed line, states look too much alike.",
    ),
]


def largest_size(data: Dataset) -> int:
    """The largest sample that every yes/no question can supply, in each of its periods."""
    answers = data.survey[data.binary_questions]
    counts = answers.groupby(data.survey[data.period]).count() if data.period else answers.count()
    return int(counts[counts > 0].min(axis=None))


def run_questions(
    data: Dataset, variant: str, size: int | None, samples: int, seed: int
) -> pd.DataFrame:
    """The variant and the baseline, on the same samples of every yes/no question."""
    variant_terms(variant, data)
    variants = list(dict.fromkeys([variant, "baseline"]))
    drawn = f"{text.count(samples, 'sample')} of {size:,}, seed {seed}" if size else "everyone"
    set_subject(
        question="Every yes/no question",
        model=variant_title(variant, data),
        data=f"{data.title}, {drawn}",
    )
    add_code(
        _data_code(data),
        f"runs = mrp.run_study(data, None, {variants!r}, [{size}], {samples}, seed={seed})",
        f'runs = runs[runs["variant"].isin({variants!r})].dropna(subset="mean_error")',
        f'runs = runs[runs.groupby("question")["variant"].transform("nunique") == {len(variants)}]',
        f'table = runs.groupby(["variant", "question"])[{_MEASURES}].mean()',
        'summary = table.groupby("variant").mean()',
    )

    def study(name: str) -> pd.DataFrame:
        def compute() -> pd.DataFrame:
            runs = mrp.run_study(
                data, None, [name], [size], samples, seed=seed, workers=1, progress=progress
            )
            return runs[runs["variant"] == name]

        return _RUNS.get((data, name, size, samples, seed), compute, progress)

    with fitting((data, variant, size, samples, seed), "fast") as progress:
        return pd.concat(map(study, variants), ignore_index=True)


def show_accuracy(runs: pd.DataFrame, data: Dataset, variant: str) -> None:
    # A question is compared only where both variants have an answer for it.
    fitted = runs.dropna(subset="mean_error")
    both = fitted.groupby("question")["variant"].transform("nunique") == runs["variant"].nunique()
    if not both.any():
        raise InputError(f"{variant} could not be fitted to any question.")
    means = fitted[both].groupby(["variant", "question"])[_MEASURES].mean()
    table = means.reset_index().sort_values("mean_error")
    table = table.sort_values("variant", key=lambda names: names != variant, kind="stable")
    kept = set(table["question"])
    table["question"] = [data.questions[name].title for name in table["question"]]
    table["variant"] = [variant_title(name, data) for name in table["variant"]]

    baseline = None if variant == "baseline" else means.loc["baseline"].mean()
    with number_row():
        show_metrics(means.loc[variant].mean(), *_SUMMARY, beside=baseline, note="Baseline {}")
    ranked = table.head(len(kept))
    best, worst = (
        f"“{row['question']}” ({text.points(row['mean_error'])})"
        for _, row in ranked.iloc[[0, -1]].iterrows()
    )
    if len(kept) > 1:
        st.markdown(text.markdown(f"The mean error is least on {best}, and greatest on {worst}."))
    if left_out := [data.questions[q].title for q in data.binary_questions if q not in kept]:
        st.caption(text.markdown(f"This variant cannot be fitted to: {'; '.join(left_out)}."))
    elif failed := len(runs) - len(fitted):
        st.caption(f"{text.count(failed, 'fit')} failed, and the averages are over the rest.")

    if url.view({"figures": "Figures", "table": "Table"}, "accuracy_view") == "table":
        show_table(table, "accuracy", ["congruence"], _POINTS)
        return
    drawn = table.assign(**{name: 100 * table[name] for name in _POINTS})
    colours = {variant_title("baseline"): theme.COMPARISON, variant_title(variant, data): theme.MRP}
    for place, (column, axis, title, how) in in_columns(_FIGURES, 3, "small"):
        figure = smoothed_scatter(
            drawn,
            "true_sd",
            column,
            series="variant",
            colours=colours,
            label="question",
            titles=(_SPREAD, axis),
            diagonal=column == "estimate_sd",
            height=340,
        )
        with place:
            show_figure(figure, title, how, table)


def _data_code(data: Dataset) -> str:
    if not data.is_private:
        return f'data = mrp.load_dataset("{data.name}")'
    return f"""from pathlib import Path
from mrp_analysis.preparation.inputs import open_inputs
from mrp_analysis.upload import Upload

recipe = {recipe_code(st.session_state[UPLOAD].result.recipe)}
data = Upload(open_inputs(recipe.files, Path()), recipe).as_population"""
