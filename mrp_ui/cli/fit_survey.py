"""`mrp fit --survey` and `mrp fit --recipe`: flags become a recipe, which the library runs."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrp_core.errors import InputError
from mrp_ui.cli.progress import progress_bar

if TYPE_CHECKING:
    from mrp_analysis.recipe import Files, Recipe
    from mrp_data.matching.choices import Match


def add_arguments(parser: argparse.ArgumentParser) -> None:
    many: dict[str, Any] = {"action": "append", "default": []}

    add = parser.add_argument_group("your own survey: files").add_argument
    add("--survey", metavar="FILE", help="CSV, TSV, Excel, Parquet, SPSS or Stata")
    add("--recipe", metavar="FILE", help="saved choices; any other flag overrides them")
    add("--population", metavar="FILE", help="a table of cells, or acs-2018")
    add("--count", metavar="COL", help="the population's column of counts")
    add("--margins", metavar="FILE", help="area, variable, level and count, to rake into cells")
    add("--areas", metavar="FILE", help="area predictors, or president-2024 (repeatable)", **many)
    add("--area", metavar="COL", help="the population's column of areas, if it is not plain")
    add("--outlines", metavar="FILE", help="for the map in a report (--out FILE.html)")
    add("--draws", metavar="FILE", help="also write the draws")
    add("--save-recipe", metavar="FILE", help="also write the choices, to run them again")

    add = parser.add_argument_group("your own survey: question and model").add_argument
    add("--formula", help='such as "vote ~ income + (1|age) + (1|state)"')
    add("--family", choices=["binary", "ordered", "unordered"], help="default: from the answers")
    add("--yes", metavar="ANSWER", help="an answer that counts as yes (repeatable)", **many)
    add("--no", metavar="ANSWER", help="one that counts as no (default: all the others)", **many)
    add("--leave-out", metavar="ANSWER", help="one whose rows are left out (repeatable)", **many)
    add("--order", metavar="ANSWER", help="each answer of a scale, lowest first", **many)
    add("--trials", metavar="COL", help="rows are counts: yes answers out of this column")
    add("--weights", metavar="COL", help="survey weights, used as effective cell counts")
    add("--direct-only", action="store_true", help="weight the direct estimate, not the model")
    add("--match", metavar="VAR=COL", help="the survey column for a population variable", **many)
    add("--level", metavar="VAR:LABEL=LEVEL", help="match a label; no LEVEL leaves it out", **many)
    add("--merge", metavar="VAR:LEVEL=LABEL", help="merge a population level into another", **many)
    add("--leave-unmatched", metavar="VAR", help="leave out rows whose label has no match", **many)
    add("--total", metavar="SHARE", type=float, help="calibrate to a known overall share")
    add("--totals", metavar="FILE", help="calibrate to a known share in each area")

    add = parser.add_argument_group("your own survey: turnout, major party, candidate").add_argument
    add("--turnout", metavar="COL", help="who voted; the question is then the candidate")
    add("--voted", metavar="ANSWER", help="an answer that means voted (default: yes or 1)", **many)
    add("--major", metavar="ANSWER", help="a major-party answer (repeatable)", **many)
    add("--major-column", metavar="COL", help="where those answers are (default: the question)")
    add("--among", choices=["adults", "voters", "two_party"], help="default: two_party")


def run(arguments: argparse.Namespace) -> None:
    from mrp_analysis.analysis import analyse, read_recipe
    from mrp_analysis.preparation.inputs import open_inputs
    from mrp_analysis.recipe import Files, Recipe
    from mrp_ui import export
    from mrp_ui.report import deliver, summary

    export.check_destination(arguments.out, (*export.ENDINGS, ".html"))
    if arguments.draws:
        export.check_destination(arguments.draws)
    if arguments.save_recipe:
        export.check_destination(arguments.save_recipe, (".json",))
    sources = {role: getattr(arguments, role) or None for role in Files.model_fields}
    recipe = _with_flags(read_recipe(arguments.recipe) if arguments.recipe else Recipe(), arguments)
    folder = Path(arguments.recipe or "").parent
    read = _paths(recipe.files, sources, folder, Path())
    read_paths = [*read.pop("areas", ()), *read.values()]
    # Saving a recipe over itself is how it is updated.
    export.check_overwriting([arguments.out, arguments.draws], [arguments.recipe])
    export.check_overwriting([arguments.out, arguments.draws, arguments.save_recipe], read_paths)
    inputs = open_inputs(recipe.files, folder, **sources)
    with progress_bar() as progress:
        analysis = analyse(inputs, recipe, progress)

    # Everything is built before anything is written, so that an error leaves no file.
    files = {arguments.out: deliver.result_bytes(analysis, Path(arguments.out).suffix)}
    if arguments.draws:
        files[arguments.draws] = export.table_bytes(analysis.draws(), Path(arguments.draws).suffix)
    if arguments.save_recipe:
        paths = _paths(recipe.files, sources, folder, Path(arguments.save_recipe).parent)
        saved = analysis.recipe.changed(files=analysis.recipe.files.changed(**paths))
        files[arguments.save_recipe] = saved.to_json().encode()
    lines = summary.lines(analysis)
    if arguments.outlines or Path(arguments.out).suffix.lower() == ".html":
        lines += analysis.outlines[1]
    for path, content in files.items():
        export.write_bytes(content, path)
    print(*lines, f"Wrote {', '.join(map(str, files))}.", sep="\n", file=sys.stderr)


def _paths(files: Files, given: dict[str, Any], folder: Path, saved_in: Path) -> dict[str, Any]:
    """The files in use as a recipe in the folder `saved_in` must name them."""
    from mrp_analysis.preparation.inputs import READY_AREAS

    def relative(name: str, start: Path) -> str:
        path = (start / name).resolve()
        if path.drive == saved_in.resolve().drive:
            path = Path(os.path.relpath(path, saved_in.resolve()))
        return name if name in READY_AREAS else path.as_posix()

    paths: dict[str, Any] = {}
    for role, named in files:
        names, start = (given[role], Path()) if given[role] else (named, folder)
        if names and role == "areas":
            paths[role] = [relative(name, start) for name in names]
        elif names:
            paths[role] = relative(names, start)
    return paths


def _with_flags(recipe: Recipe, flags: argparse.Namespace) -> Recipe:
    from mrp_analysis.recipe import ChainLinks, Question
    from mrp_core.model.formula import parse_formula
    from mrp_data.files.labels import label_key

    def given(*names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(flags, name)) not in (None, [])}

    question = recipe.question
    response = parse_formula(flags.formula).response if flags.formula else question.column
    if label_key(response or "") != label_key(question.column or ""):
        if question.column is not None:  # answers and known totals belong to one question
            recipe = recipe.changed(chain=None, total=None, files=recipe.files.changed(totals=None))
        question = Question(column=response) if question.column else question
    elif given("family", "yes", "no", "order"):
        question = Question(column=response, leave_out=question.leave_out)
    if flags.totals or flags.total is not None:
        recipe = recipe.changed(total=None, files=recipe.files.changed(totals=None))
    question = question.changed(**given("family", "yes", "no", "order", "leave_out", "trials"))

    chain = recipe.chain
    if flags.turnout:
        major = flags.major or (flags.yes + flags.no if flags.no and not flags.major_column else [])
        if not major and not flags.major_column:
            raise InputError("A chain needs the major parties' answers: give --major for each.")
        chain = ChainLinks(
            turnout=Question(column=flags.turnout, yes=flags.voted),
            major=Question(column=flags.major_column, yes=tuple(major)),
        )
    elif given("voted", "major", "major_column") or (flags.among and not chain):
        raise InputError("--voted, --major and --among belong to a chain, which needs --turnout.")

    changes = given("formula", "count", "area", "weights", "total", "engine", "seed")
    if flags.weights or flags.direct_only:
        changes["weights_in_model"] = not flags.direct_only
    if flags.by is not None:
        changes["by"] = [name.strip() for name in flags.by.split(",") if name.strip()]
    chain = chain and chain.changed(**given("among"))
    return recipe.changed(
        question=question, chain=chain, matches=_matches(recipe, flags), **changes
    )


def _matches(recipe: Recipe, flags: argparse.Namespace) -> dict[str, Match]:
    from mrp_data.files.table import find_name
    from mrp_data.matching.choices import Match

    matches = dict(recipe.matches)
    for flag in ("match", "level", "merge"):
        for written in getattr(flags, flag):
            left, equals, right = written.rpartition("=")
            name, colon, label = left.partition(":") if flag != "match" else (left, ":", "")
            if not (name and equals and colon and (right or flag == "level")):
                form = "VARIABLE=COLUMN" if flag == "match" else "VARIABLE:FROM=TO"
                raise InputError(f"--{flag} takes {form}, and not {written!r}.")
            name = find_name(name, matches) or name
            match = matches.get(name, Match())
            if flag == "match":
                matches[name] = match.changed(column=right)
            elif flag == "level":
                matches[name] = match.changed(levels=match.levels | {label: right or None})
            else:
                matches[name] = match.changed(merge=match.merge | {label: right})
    for written in flags.leave_unmatched:
        name = find_name(written, matches) or written
        matches[name] = matches.get(name, Match()).changed(leave_unmatched=True)
    return matches
