"""The flags of `mrp fit` for a user's own survey, and the recipe that they make."""

import argparse
import shlex
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mrp_core.errors import InputError, Remedy

if TYPE_CHECKING:  # these load pandas, which `mrp --help` does without
    from mrp_analysis.recipe import Recipe

# For each of a variable's choices: its flag, the form of what follows, and its help.
MATCH_FLAGS = {
    "column": ("match", "VARIABLE=COLUMN", "the survey column for a population variable"),
    "levels": ("level", "VARIABLE:LABEL=LEVEL", "match a label; no LEVEL leaves it out"),
    "merge": ("merge", "VARIABLE:LEVEL=LABEL", "merge a population level into another"),
    "leave_unmatched": ("leave-unmatched", "VARIABLE", "leave out rows whose label has no match"),
    "use": ("without", "VARIABLE", "keep a variable out of the default model"),
    "drop": ("drop-level", "VARIABLE:LEVEL", "take a level or range out of the population"),
    "estimate": ("estimate-level", "VARIABLE:LEVEL", "keep one that has no respondents"),
    "allow_gaps": ("allow-gaps", "VARIABLE", "an area with no count for a level has nobody"),
    "allow_extremes": ("allow-extremes", "VARIABLE", "its values far from the rest are right"),
    "year": ("survey-year", "VARIABLE=YEAR", "when years of birth become ages"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    many: dict[str, Any] = {"action": "append", "default": []}
    either = argparse.BooleanOptionalAction

    add = parser.add_argument_group("your own survey: files").add_argument
    add("--survey", metavar="FILE", help="CSV, TSV, Excel, Parquet, SPSS or Stata; FILE#SHEET")
    add("--recipe", metavar="FILE", help="saved choices; any other flag overrides them")
    add("--population", metavar="FILE", help="a table of cells, or acs-2018")
    add("--count", metavar="COL", help="the population's column of counts; 1 if a row is one")
    add(
        "--margins",
        metavar="FILE",
        help="counts by area to rake into the cells (repeatable)",
        **many,
    )
    add("--areas", metavar="FILE", help="area predictors, or president-2024 (repeatable)", **many)
    add("--area", metavar="COL", help="the population's column of areas, if it is not plain")
    add("--outlines", metavar="FILE", help="for the map in a report (--out FILE.html)")
    add("--outline-name", metavar="AREA=NAME", help="an area's outline, if named otherwise", **many)
    add("--neighbours", metavar="FILE", help="pairs of areas; default: from the outlines")
    add("--draws", metavar="FILE", help="also write the draws")
    add("--save-recipe", metavar="FILE", help="also write the choices, to run them again")

    add = parser.add_argument_group("your own survey: question and model").add_argument
    add("--formula", help='such as "vote ~ income + (1|age) + (1|state)"')
    add("--questions", metavar="COL,COL", help="several in one run, or 'all'")
    add("--family", help="binary, ordered, ordered_probit, unordered or continuous")
    add("--yes", metavar="ANSWER", help="an answer that counts as yes (repeatable)", **many)
    add("--no", metavar="ANSWER", help="one that counts as no (default: all the others)", **many)
    add("--leave-out", metavar="ANSWER", help="one whose rows are left out (repeatable)", **many)
    add("--keep", metavar="NUMBER", help="an amount that only looks like a missing code", **many)
    add("--order", metavar="ANSWER", help="each answer of a scale, lowest first", **many)
    add("--trials", metavar="COL", help="rows are counts: yes answers out of this column")
    add("--weights", metavar="COL", help="survey weights, used as effective cell counts")
    add("--direct-only", action="store_true", help="weight the direct estimate, not the model")
    add("--prior", metavar="TERM=PRIOR", help='such as "sd(state)=0.5" or "age=0.1,0.05"', **many)
    add("--prior-width", metavar="TIMES", type=float, help="scale every prior's width")
    add("--spatial", action=either, help="smooth the default model over neighbours")

    add = parser.add_argument_group("your own survey: time").add_argument
    add("--time", metavar="COL", help="the dates or periods; default: by the column's name")
    add("--trend", action=either, help="whether the default model has a trend")
    add("--unit", choices=["day", "week", "month", "quarter", "year"], help="default: by the span")
    add("--day-first", action="store_true", help="01/02/2024 is the 1st of February")
    add("--month-first", action="store_true", help="01/02/2024 is January 2nd")
    add("--at", metavar="PERIOD", help="for estimates that are not by period; default: the last")

    add = parser.add_argument_group("your own survey: matching").add_argument
    for flag, form, purpose in MATCH_FLAGS.values():
        add(f"--{flag}", metavar=form, help=purpose, **many)

    add = parser.add_argument_group("your own survey: known totals and elections").add_argument
    add("--total", metavar="[ANSWER=]SHARE", help="calibrate to an overall share or mean", **many)
    add("--totals", metavar="FILE", help="calibrate to known shares by area or group", **many)
    add("--past-vote", metavar="COL", help="how each respondent voted last time")
    add("--past-results", metavar="FILE", help="that election's votes by area, or president-2024")
    add("--standing", metavar="FILE", help="who stands in each area")
    add("--seats", metavar="FILE", help="also write each party's seats to this file")
    add("--seat-weights", metavar="COL", help="the areas' column of seats or electoral votes")
    for level in ("national", "regional", "local"):
        add(f"--{level}-error", metavar="SD", type=float, help=f"{level} polling error, as a share")
    add("--turnout", metavar="COL", help="who voted; the question is then the candidate")
    add("--voted", metavar="ANSWER", help="an answer that means voted (default: yes or 1)", **many)
    add("--not-voted", metavar="ANSWER", help="one that does not (default: the others)", **many)
    add("--major", metavar="ANSWER", help="a major-party answer (repeatable)", **many)
    add("--major-column", metavar="COL", help="where those answers are (default: the question)")
    add("--among", choices=["adults", "voters", "two_party"], help="default: the last step's")


def with_flags(recipe: Recipe, flags: argparse.Namespace) -> Recipe:
    """The recipe, with every choice that a flag makes."""
    recipe = _with_chain(_with_question(recipe, flags), flags)
    changes = _given(flags, "formula", "count", "area", "weights", "engine", "seed", "spatial")
    changes |= _given(flags, "past_vote", "prior_width")
    if flags.weights or flags.direct_only:
        changes["weights_in_model"] = not flags.direct_only
    if flags.by is not None:
        changes["by"] = names_in(flags.by)
    if len(flags.total) == 1 and "=" not in flags.total[0]:
        changes["total"] = flags.total[0]
    elif flags.total:
        changes["total"] = _pairs("total", "ANSWER=SHARE", flags.total)
    outlines = _pairs("outline-name", "AREA=NAME", flags.outline_name)
    changes["outline_names"] = recipe.outline_names | outlines
    changes["priors"] = recipe.priors | priors_in(flags.prior)
    if flags.neighbours and flags.spatial is None:
        changes["spatial"] = True

    time = _given(flags, "unit", "at", use="trend", column="time")
    if flags.day_first and flags.month_first:
        raise InputError("Dates have the day first or the month first, but not both.")
    if flags.day_first or flags.month_first:
        time["day_first"] = flags.day_first
    is_wanted = flags.time or flags.unit or flags.at
    changes["time"] = recipe.time.changed(**({"use": True} if is_wanted else {}) | time)
    election = _given(flags, "seat_weights", "national_error", "regional_error", "local_error")
    if election or flags.seats:
        changes["election"] = dict(recipe.election or {}) | election
    for remedy in _match_choices(flags):
        recipe = recipe.mended(remedy)
    return recipe.changed(**changes)


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def priors_in(given: list[str]) -> dict[str, Any]:
    priors = _pairs("prior", "TERM=SCALE or TERM=MEAN,SD", given)
    try:
        numbers = {term: tuple(map(float, x.strip("() ").split(","))) for term, x in priors.items()}
    except ValueError as error:
        raise InputError(f"--prior takes TERM=SCALE or TERM=MEAN,SD: {error}.") from None
    return {term: each[0] if len(each) == 1 else each for term, each in numbers.items()}


def _given(flags: argparse.Namespace, *names: str, **renamed: str) -> dict[str, Any]:
    """The flags that were given, under their own names or those of their choices."""
    values = {name: getattr(flags, renamed.get(name, name)) for name in (*names, *renamed)}
    return {name: value for name, value in values.items() if value not in (None, [])}


def _pairs(flag: str, form: str, given: list[str]) -> dict[str, Any]:
    if wrong := [written for written in given if "=" not in written]:
        raise InputError(f"--{flag} takes {form}, and not {wrong[0]!r}.")
    parts = (written.rpartition("=") for written in given)
    return {name.strip(): value.strip() for name, _, value in parts}


def _with_question(recipe: Recipe, flags: argparse.Namespace) -> Recipe:
    """Answers, a chain and known totals belong to one question, and go when it does."""
    from mrp_analysis.recipe import Question
    from mrp_core.model.formula import parse_formula
    from mrp_data.files.labels import label_key

    question = recipe.question
    written = flags.formula and not flags.formula.strip().startswith("~") and not flags.questions
    named = flags.question or (written and parse_formula(flags.formula).response)
    column = named or question.column
    roles = _given(flags, "family", "yes", "no", "order", "leave_out", "keep", "trials")
    saved = {} if recipe.questions == "all" else {each.column: each for each in recipe.questions}
    if flags.questions:
        names = names_in(flags.questions)
        chosen = names if roles else [saved.get(name, name) for name in names]
        asked = "all" if names == ["all"] else chosen
        recipe, column = recipe.changed(questions=asked), named or (None if roles else column)
    elif named and recipe.questions:
        recipe = recipe.alone(question := saved.get(named, Question(column=named)))
    elif roles and saved:
        raise InputError("The recipe has several questions: say which with --question.")
    if label_key(column or "") != label_key(question.column or ""):
        if question.column is not None:
            files = recipe.files.changed(standing=None)
            recipe, question = recipe.changed(chain=None, election=None, files=files), Question()
    elif _given(flags, "family", "yes", "no", "order"):
        question = Question(leave_out=question.leave_out)
    question = question.changed(column=column, **roles)
    was_for, is_for = (
        {label_key(x) for x in (q.column or "", *q.yes)} for q in (recipe.question, question)
    )
    is_another = was_for != is_for and (recipe.question.column is not None or bool(flags.yes))
    has_new_totals = bool(flags.total or flags.totals)
    if is_another and (recipe.total or recipe.files.totals) and not has_new_totals:
        print(
            "The recipe's known totals were for another answer, and are not used.", file=sys.stderr
        )
    if is_another or has_new_totals:
        recipe = recipe.changed(total=None, files=recipe.files.changed(totals=None))
    return recipe.changed(question=question)


def _with_chain(recipe: Recipe, flags: argparse.Namespace) -> Recipe:
    chain: dict[str, Any] = dict(recipe.chain or {})
    if flags.turnout:
        major = flags.major or (flags.yes + flags.no if flags.no and not flags.major_column else [])
        chain = {"turnout": {"column": flags.turnout, "yes": flags.voted, "no": flags.not_voted}}
        if major or flags.major_column:
            chain["major"] = {"column": flags.major_column, "yes": major}
    elif _given(flags, "voted", "not_voted", "major", "major_column") or (
        flags.among and not chain
    ):
        raise InputError("--voted, --not-voted, --major and --among need --turnout.")
    return recipe.changed(chain=chain | _given(flags, "among") or None)


def _match_choices(flags: argparse.Namespace) -> Iterator[Remedy]:
    for choice, (flag, form, _) in MATCH_FLAGS.items():
        for written in getattr(flags, flag.replace("-", "_")):
            left, equals, value = written.rpartition("=") if "=" in form else (written, "=", "-")
            name, colon, label = left.partition(":") if ":" in form else (left, ":", "")
            if not (name and equals and colon and (value or choice == "levels")):
                raise InputError(f"--{flag} takes {form}, and not {written!r}.")
            yield Remedy(choice, name, label, value or None)


def with_advice(error: Exception) -> str:
    """An error on one line, with the flags that would mend it."""
    flags = " or ".join(map(_as_flag, getattr(error, "remedies", ())))
    return " ".join((f"{error} Use {flags}." if flags else str(error)).splitlines())


def _as_flag(remedy: Remedy) -> str:
    flag, form, _ = MATCH_FLAGS.get(remedy.choice, (remedy.choice.replace("_", "-"), "", ""))
    subject = ":".join(filter(None, (remedy.variable, remedy.label)))
    if "=" in form:
        argument = f"{subject}={'' if remedy.value is None else remedy.value or form.split('=')[1]}"
    else:
        argument = "=".join(filter(None, (subject, remedy.value)))
    if argument.startswith("-"):
        return f"--{flag}={shlex.quote(argument)}"
    return f"--{flag} {shlex.quote(argument)}" if argument else f"--{flag}"
