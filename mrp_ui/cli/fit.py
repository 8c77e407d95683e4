"""`mrp fit`: questions of a built-in data set, or a hand-over to the user's own survey."""

import argparse
import sys

import mrp_core as mrp
from mrp_core.errors import InputError
from mrp_ui.cli import recipe_flags

_DATASET_FLAGS = ("dataset", "variant", "sample", "poll")
_SHARED_FLAGS = {"command", "out", "by", "engine", "seed", "family", "question"}
_SHARED_FLAGS |= {"prior", "prior_width", "questions", "seats"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="FILE", required=True, help="the ending picks the format")
    add("--question", help="a column of the survey, or see 'mrp data list NAME'")
    add("--by", metavar="COL,COL", help="default: the areas; '' gives the total")
    add("--engine", choices=["fast", "pymc"], help="default: fast")
    add("--seed", type=int, help="default: 1; it also picks the sample")

    add = parser.add_argument_group("a built-in data set").add_argument
    add("--dataset", metavar="NAME", help="see 'mrp data list'")
    add("--variant", help="parts joined by +, such as baseline+pres_vote")
    add("--sample", metavar="N", type=int, help="default: every respondent")
    add("--poll", help="for election-1988: a poll's number, or 'all' (default: the last)")
    recipe_flags.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    given = {
        name
        for name, value in vars(arguments).items()
        if not (value is None or value is False or value == [] or name in _SHARED_FLAGS)
    }
    if not given & {"dataset", "survey", "recipe"}:
        raise InputError("Say what to fit, with --dataset, --survey or --recipe.")
    built_in = "dataset" in given
    if stray := sorted(name for name in given if (name in _DATASET_FLAGS) != built_in):
        needs = "does not go with" if built_in else "needs"
        raise InputError(f"--{stray[0].replace('_', '-')} {needs} --dataset.")
    if not mrp.is_compiled() and sys.stderr.isatty():
        print("First launch: compiling the fast engine, which is done only once.", file=sys.stderr)
    from mrp_ui.cli import fit_dataset, fit_survey, outputs

    outputs.check(arguments)
    (fit_dataset if built_in else fit_survey).run(arguments)
