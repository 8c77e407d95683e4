"""`mrp study`: run questions x samples x sizes x variants, and write a row a run."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from mrp_core.errors import InputError
from mrp_ui.cli.progress import progress_bar
from mrp_ui.cli.recipe_flags import names_in

if TYPE_CHECKING:
    import pandas as pd

    from mrp_data.dataset import Dataset


def _sizes(text: str) -> list[int | None]:
    if not all(size.isdecimal() or size.lower() == "all" for size in names_in(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of sizes, such as 500,1000,all")
    return [int(size) if size.isdecimal() else None for size in names_in(text)]


def _roles(text: str) -> dict[str, str]:
    if not all("=" in pair for pair in names_in(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as state=cd,sex=gender")
    pairs = (pair.partition("=") for pair in names_in(text))
    return {role.strip(): column.strip() for role, _, column in pairs}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--dataset", metavar="NAME", help="a built-in survey")
    source.add_argument("--survey", metavar="FILE", help="your own large survey")
    add = parser.add_argument
    add("--out", metavar="FILE", required=True, help="the ending picks the format")
    add("--questions", metavar="A,B", type=names_in, help="default: every yes/no question")
    add("--variants", metavar="V,V", type=names_in, help="default: every standard one that fits")
    add("--sizes", metavar="N,N", type=_sizes, default=[1000], help="'all' is the whole survey")
    add("--samples", metavar="K", type=int, default=10, help="for each question and size")
    add("--intervals", action="store_true", help="add coverage, expected error and fit measures")
    add("--groups", metavar="COLUMN", help="add the error for its groups within states")
    add("--engine", choices=["fast", "pymc"], default="fast")
    add("--seed", type=int, default=1)
    add("--workers", metavar="N", type=int, help="default: all cores")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler to run on")
    own = parser.add_argument_group("with --survey").add_argument
    own("--columns", metavar="ROLE=COLUMN,...", type=_roles, help="such as state=cd,sex=gender")
    own("--areas", metavar="FILE", help="area predictors: a file, or a built-in data set's name")


def run(arguments: argparse.Namespace) -> None:
    from mrp_analysis.study.results import describe_problems, succeeded
    from mrp_analysis.study.runner import run_study
    from mrp_data.files.writing import check_destination, check_overwriting
    from mrp_ui.export import ENDINGS, write_table

    check_destination(arguments.out, ENDINGS)
    check_overwriting([arguments.out], [arguments.survey, arguments.areas])
    data = _load(arguments)
    checkpoint = Path(f"{arguments.out}.progress")
    with progress_bar() as progress:
        runs = run_study(
            data,
            arguments.questions,
            arguments.variants,
            arguments.sizes,
            arguments.samples,
            seed=arguments.seed,
            engine=arguments.engine,
            intervals=arguments.intervals,
            groups=arguments.groups,
            workers=arguments.workers,
            scheduler=arguments.scheduler,
            checkpoint=checkpoint,
            progress=progress,
        )
    if succeeded(runs).empty:
        checkpoint.unlink()
        raise InputError(runs["problem"].iloc[0])
    write_table(runs, arguments.out)
    checkpoint.unlink()
    print(*data.notes, _summary(succeeded(runs)), sep="\n")
    print(f"Wrote {arguments.out}: {describe_problems(runs)}")


def _load(arguments: argparse.Namespace) -> Dataset:
    from mrp_analysis.large_survey import survey_dataset
    from mrp_core import DATASETS, load_dataset, read_table

    if arguments.dataset is not None:
        if arguments.areas or arguments.columns:
            raise InputError("--areas and --columns go with --survey, not --dataset.")
        return load_dataset(arguments.dataset)
    areas = None
    if arguments.areas in DATASETS:
        areas = load_dataset(arguments.areas).state_predictors
    elif arguments.areas:
        areas = read_table(arguments.areas)
    return survey_dataset(
        read_table(arguments.survey),
        arguments.questions,
        columns=arguments.columns,
        areas=areas,
        name=Path(arguments.survey).name,
    )


def _summary(runs: pd.DataFrame) -> str:
    scale = {"mean_error": 100, "median_error": 100, "correlation": 1, "shrinkage": 1}
    scale |= {"coverage": 100} if "coverage" in runs else {}
    means = runs.groupby(["size", "variant"], sort=False)[list(scale)].mean().mul(scale)
    table = means.sort_values(["size", "mean_error"]).to_string(float_format="%.2f", na_rep="")
    return f"Means over runs, with errors in points:\n{table}"
