"""`mrp fit --survey` and `mrp fit --recipe`: flags become a recipe, which the library runs."""

import argparse
import os
from pathlib import Path
from typing import Any

from mrp_analysis.analysis import Analysis
from mrp_analysis.poll import Poll, first_analysis, not_fitted
from mrp_analysis.preparation.inputs import READY_AREAS, each_of, open_inputs
from mrp_analysis.preparation.terms import split_terms
from mrp_analysis.recipe import Files, Recipe
from mrp_analysis.running import read_recipe, run_inputs
from mrp_core.model.labels import label_of
from mrp_data.files.writing import check_overwriting
from mrp_ui.cli import outputs
from mrp_ui.cli.model_flags import with_model_flags
from mrp_ui.cli.progress import progress_bar
from mrp_ui.cli.recipe_flags import with_advice, with_flags
from mrp_ui.report import summary


def run(arguments: argparse.Namespace) -> None:
    sources = {role: getattr(arguments, role) or None for role in Files.model_fields}
    earlier = read_recipe(arguments.recipe) if arguments.recipe else Recipe()
    recipe = with_flags(earlier, arguments)
    folder = Path(arguments.recipe or "").parent
    read = [p for paths in _paths(recipe.files, sources, folder, Path()).values() for p in paths]
    check_overwriting([*outputs.tables(arguments), arguments.save_recipe], read)
    inputs = open_inputs(recipe.files, folder, **sources)
    with progress_bar() as progress:
        result = run_inputs(inputs, with_model_flags(recipe, earlier, inputs, arguments), progress)

    files = {}
    if arguments.save_recipe:
        paths = _paths(recipe.files, sources, folder, Path(arguments.save_recipe).parent)
        names = {role: paths[role] or each_of(named) for role, named in result.recipe.files}
        saved = result.recipe.changed(files=Files.of(names))
        files[arguments.save_recipe] = saved.to_json().encode()
    lines = summary.lines(result) if isinstance(result, Analysis) else _poll_lines(result)
    first = first_analysis(result)
    if first.period and first.period not in first.estimates.by:
        lines.append(f"The estimates are for {first.period} {label_of(first.at)}; see --at.")
    if arguments.outlines or Path(arguments.out).suffix.lower() == ".html":
        lines += first.outlines.notes
    outputs.write(result, arguments, lines, files)


def _poll_lines(poll: Poll) -> list[str]:
    """What all the questions share, once; then each one's own line, and those that failed."""
    told = {}
    for name, analysis in poll.analyses.items():
        model = f"Model: {' + '.join(split_terms(str(analysis.fit.formula)))}"
        quiet = {fit.diagnostic.verdict for fit in analysis.fits if not fit.diagnostic.note}
        lines = [line for line in summary.lines(analysis) if line not in quiet]
        told[name] = [model if line.startswith("Model: ") else line for line in lines]
    first, *others = told.values()
    shared = [line for line in first if all(line in each for each in others)]
    own = (" ".join(line for line in each if line not in shared) for each in told.values())
    failed = not_fitted(poll, with_advice)
    count = f"Fitted {len(told)} of {len(told) + len(failed)} questions."
    return [*shared, *poll.notes, *filter(None, own), count, *failed]


def _paths(files: Files, given: dict[str, Any], folder: Path, saved_in: Path) -> dict[str, Any]:
    """The files in use as a recipe in the folder `saved_in` must name them."""

    def relative(name: str, start: Path) -> str:
        path = (start / name).resolve()
        if path.drive == saved_in.resolve().drive:
            path = Path(os.path.relpath(path, saved_in.resolve()))
        return name if name in READY_AREAS else path.as_posix()

    paths = {}
    for role, named in files:
        names, start = (given[role], Path()) if given[role] else (named, folder)
        paths[role] = [relative(name, start) for name in each_of(names)]
    return paths
