"""The `mrp` command. Each subcommand imports what it needs only when it runs."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from typing import NoReturn

from mrp_core.errors import InputError, Remedy
from mrp_ui.cli import app, data, fit, study

_COMMANDS = {
    "app": (app, "serve the dashboard"),
    "data": (data, "list or download the built-in data sets"),
    "fit": (fit, "estimate one question for every area"),
    "study": (study, "measure accuracy over many questions, samples and variants"),
}

# The choices whose flag has another name, and what stands for a value that the user must supply.
_FLAGS = {"column": ("match", "COLUMN"), "levels": ("level", "LEVEL")}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="mrp", description="Multilevel regression and poststratification.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (module, summary) in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    try:
        arguments = parser.parse_args(argv)
        _COMMANDS[arguments.command][0].run(arguments)
    except (InputError, OSError) as error:
        flags = " or ".join(map(_as_flag, getattr(error, "remedies", ())))
        message = f"mrp: {error} Use {flags}." if flags else f"mrp: {error}"
        print(" ".join(message.splitlines()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("mrp: stopped", file=sys.stderr)
        return 130
    return 0


def _as_flag(remedy: Remedy) -> str:
    flag, placeholder = _FLAGS.get(remedy.choice, (remedy.choice.replace("_", "-"), ""))
    subject = ":".join(filter(None, (remedy.variable, remedy.label)))
    argument = "=".join(filter(None, (subject, remedy.value or placeholder)))
    return f"--{flag} {shlex.quote(argument)}" if argument else f"--{flag}"
