"""`mrp policy`: regress a table of votes or policies on one question's estimates."""

import argparse
import sys
from typing import TYPE_CHECKING

import mrp_core as mrp
from mrp_core.errors import InputError, listed
from mrp_ui.cli.progress import progress_bar

if TYPE_CHECKING:
    from mrp_analysis.analysis import Analysis

SENATE = "senate-109"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="FILE", required=True, help="the slopes; the ending picks the format")
    add("--votes", metavar="FILE", required=True, help=f"a row an area or legislator; or {SENATE}")
    add("--outcome", metavar="COL", help="yes/no, counts or continuous (default: the question)")
    add("--trials", metavar="COL", help="the outcome is a count of yeses out of this column")
    add("--control", metavar="COL", action="append", default=[], help="such as party (repeatable)")
    add("--answer", action="append", default=[], help="of a scale, one that is for the policy")

    add = parser.add_argument_group("opinion: a saved recipe, or a built-in data set").add_argument
    add("--recipe", metavar="FILE", help="from 'mrp fit --save-recipe'")
    add("--dataset", metavar="NAME", help="see 'mrp data list'")
    add("--question", help="of the data set, or of a recipe that has several")
    add("--variant", help="parts joined by +, such as baseline+pres_vote")
    add("--sample", metavar="N", type=int, help="default: every respondent")
    add("--seed", type=int, help="picks the sample (default: 1)")


def run(arguments: argparse.Namespace) -> None:
    from mrp_analysis.policy.responsiveness import responsiveness
    from mrp_data.files.reading import file_bytes, open_table
    from mrp_data.files.table import Table
    from mrp_data.files.writing import check_destination, check_overwriting
    from mrp_ui.export import ENDINGS, write_table

    check_destination(arguments.out, ENDINGS)
    check_overwriting([arguments.out], [arguments.votes, arguments.recipe])
    if arguments.votes == SENATE:
        votes = Table.from_frame(mrp.load_dataset(SENATE).survey, SENATE)
    else:
        votes = open_table(arguments.votes, file_bytes(arguments.votes))
    analysis = _opinion(arguments)
    estimates = analysis.estimates
    if estimates.categories and not arguments.answer:
        raise InputError(
            f"Give --answer for each that is for the policy: {listed(estimates.categories, 20)}."
        )
    result = responsiveness(
        estimates.combine(arguments.answer) if arguments.answer else estimates,
        votes,
        arguments.outcome or analysis.fit.formula.response,
        arguments.trials,
        arguments.control,
    )
    write_table(result.table(), arguments.out)
    print(repr(analysis.fit), repr(result), f"Wrote {arguments.out}.", sep="\n", file=sys.stderr)


def _opinion(arguments: argparse.Namespace) -> Analysis:
    from mrp_analysis.poll import Poll

    name, question, seed = arguments.dataset, arguments.question, arguments.seed
    of_dataset = (name, arguments.variant, arguments.sample, seed)
    with progress_bar() as progress:
        if name and question and not arguments.recipe:
            data, sample = mrp.load_dataset(name, progress), 1 if seed is None else seed
            asked = (question, arguments.variant, arguments.sample, sample)
            return mrp.run_trial(data, *asked, progress=progress)
        if not arguments.recipe or any(each is not None for each in of_dataset):
            raise InputError(
                "Give either --recipe, or --dataset and --question with their options."
            )
        ran = mrp.run_recipe(arguments.recipe, progress=progress)
    analyses = ran.analyses if isinstance(ran, Poll) else {ran.fit.formula.response: ran}
    if not question and len(analyses) == 1:
        (question,) = analyses
    if question not in analyses:
        raise InputError(f"Choose a --question of the recipe: {listed(analyses, 20)}.")
    return analyses[question]
