"""The files that `mrp fit` writes. Their names are checked first, and an error leaves none."""

import argparse
import sys
from pathlib import Path

from mrp_analysis.analysis import Analysis
from mrp_analysis.poll import Poll
from mrp_core.errors import InputError
from mrp_data.files.reading import open_table
from mrp_data.files.writing import check_destination, check_overwriting, write_files
from mrp_ui.export import ENDINGS, table_bytes
from mrp_ui.report.deliver import RESULT_ENDINGS, result_bytes


def tables(flags: argparse.Namespace) -> list[str]:
    return list(filter(None, (flags.out, flags.draws, flags.seats)))


def check(flags: argparse.Namespace) -> None:
    if flags.seats:
        _check_holds_seats(flags.seats)
    check_destination(flags.out, RESULT_ENDINGS)
    for path in filter(None, (flags.draws, flags.seats)):
        check_destination(path, ENDINGS)
    if flags.save_recipe:
        check_destination(flags.save_recipe, (".json",))
    # Saving a recipe over itself is how it is updated.
    check_overwriting(tables(flags), [flags.recipe])


def write(
    result: Analysis | Poll, flags: argparse.Namespace, lines: list[str], others: dict[str, bytes]
) -> None:
    """Write the result's files and any `others`, then print `lines`."""
    files = {flags.out: result_bytes(result, Path(flags.out).suffix)}
    if flags.draws:
        files[flags.draws] = table_bytes(result.draws(), Path(flags.draws).suffix)
    if flags.seats:
        vote = _of_seats(result) if isinstance(result, Poll) else result
        files[flags.seats] = table_bytes(vote.seats(), Path(flags.seats).suffix)
    files |= others
    write_files(files)
    print(*lines, f"Wrote {', '.join(files)}.", sep="\n", file=sys.stderr)


def _of_seats(poll: Poll) -> Analysis:
    question = poll.recipe.question
    for name in filter(question.is_of, [*poll.analyses, *poll.failures]):
        return poll[name]
    raise InputError(f"Seats are for {question.column!r}: add it to --questions.")


def _check_holds_seats(path: str) -> None:
    """`--seats` reads like an input, so a table of seats that is given to it must not be lost."""
    if not (Path(path).is_file() and (content := Path(path).read_bytes())):
        return
    is_json = path.lower().endswith(".json")
    if not (b'"majority"' in content if is_json else open_table(path, content).find("majority")):
        raise InputError(
            f"--seats names the file to write, and {path!r} holds another table, which would be "
            "lost. To read each area's seats from it, give it to --areas, with --seat-weights COL."
        )
