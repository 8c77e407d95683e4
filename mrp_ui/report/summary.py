"""What was done, in plain sentences, for the terminal, the page and the report."""

from collections.abc import Sequence

import pandas as pd

from mrp_analysis.analysis import Analysis
from mrp_analysis.poll import Poll
from mrp_analysis.preparation.inputs import each_of
from mrp_analysis.preparation.prepare import Prepared
from mrp_analysis.preparation.question import describe
from mrp_analysis.preparation.sample import respondents
from mrp_analysis.recipe import Recipe
from mrp_analysis.trend import change_between
from mrp_analysis.trial import Trial
from mrp_core.errors import listed
from mrp_core.model.labels import label_of
from mrp_ui import text
from mrp_ui.units import MEASURED, units_of

AMONG = {"two_party": "the two-party vote", "voters": "voters", "adults": "all adults"}
LINKS = ("Turnout", "Major party", "Candidate")


def title(result: Analysis | Poll) -> str:
    if isinstance(result, Poll):
        return f"{text.count(len(result.analyses), 'question')} of {result.recipe.files.survey}"
    question, chain = result.recipe.question, result.recipe.chain
    answers = f": {' or '.join(question.yes)}" if question.yes not in ((), ("1",)) else ""
    among = f", of {AMONG[chain.among]}" if chain else ""
    return f"{result.wording}{answers if question.are_shares else ': mean'}{among}" + (
        " (calibrated)" if "calibrate" in result.options else ""
    )


def to_add_up(analysis: Analysis, answers: Sequence[str]) -> Sequence[str]:
    """In a poll, only the questions that have those answers add them up."""
    return answers if set(map(label_of, answers)) <= set(analysis.fit.categories) else ()


def yes_answers(result: Analysis | Poll) -> str:
    """What counts as yes. A question that keeps every answer has nothing."""
    yes = () if isinstance(result, Poll) else result.recipe.question.yes
    return " + ".join("Yes" if answer == "1" else answer for answer in yes)


def when(analysis: Analysis) -> str:
    """The period of the estimates that are not by period, as "year 2010" or "May 2024"."""
    if not (period := analysis.period):
        return ""
    at = analysis.at
    match analysis.fit.formula.date_unit(period):
        case "week":
            return f"the week of {label_of(at)}"
        case "month":
            return f"{at:%B %Y}"
        case "quarter":
            return f"{at.year} Q{at.quarter}"
        case "year":
            return str(at.year)
    return f"{period} {label_of(at)}"


def groups_of(analysis: Analysis) -> list[str]:
    """What its estimates are by, other than time."""
    return [name for name in analysis.estimates.by if name != analysis.period]


def ends(analysis: Analysis) -> tuple[str, str]:
    """The first period and the last."""
    return label_of(analysis.periods[0]), label_of(analysis.periods[-1])


def change(analysis: Analysis, by: Sequence[str], answers: Sequence[str] = ()) -> pd.DataFrame:
    return change_between(analysis, *ends(analysis), by, answers=answers)


def links(analysis: Analysis) -> tuple[str, ...]:
    """The names of a chain's fits."""
    return LINKS if len(analysis.fits) == len(LINKS) else ("Turnout", "Vote")


def dated_overview(poll: Poll) -> pd.DataFrame:
    """`poll.overview()`, with any periods in words."""
    table = poll.overview()
    if periods := {name: when(a) for name, a in poll.analyses.items() if a.period}:
        table["period"] = table["question"].map(periods)
    return table


def overview(poll: Poll) -> pd.DataFrame:
    """`poll.overview()` as text, each question in its own units. Empty if sizes are unknown."""
    if not all(analysis.prepared.has_sizes for analysis in poll.analyses.values()):
        return pd.DataFrame()
    table = dated_overview(poll).drop(columns=["sd", "population"])
    units = {name: units_of(analysis.estimates) for name, analysis in poll.analyses.items()}
    for column in filter(table.__contains__, MEASURED):
        values = zip(table["question"], table[column], strict=True)
        table[column] = [units[name].write(value) for name, value in values]
    is_worded = (table["wording"] != table["question"]).any()
    return table if is_worded else table.drop(columns="wording")


def total_in_words(recipe: Recipe) -> str:
    """The overall share or mean that is known, or each answer's share."""
    if isinstance(recipe.total, dict):
        shares = (f"{answer} {text.percent(share)}" for answer, share in recipe.total.items())
        return f"overall shares of {', '.join(shares)}"
    if recipe.total is None:
        return ""
    if recipe.question.are_shares:
        return f"an overall share of {text.percent(recipe.total)}"
    return f"an overall mean of {recipe.total:,g}"


def source(analysis: Analysis) -> str:
    """One Markdown sentence on where the result comes from."""
    people = text.count(respondents(analysis.prepared.survey).sum(), "respondent")
    sentence = f"Multilevel regression and poststratification (MRP) on {people} of "
    sentence += f"{analysis.recipe.files.survey}."
    if isinstance(analysis, Trial):
        sentence += (
            f" The truth is what all {len(analysis.target.respondents):,} who answered said."
        )
    return text.markdown(sentence)


def lines(analysis: Analysis) -> list[str]:
    """The question, the model, and what became of every row."""
    calibrated = ", calibrated" if "calibrate" in analysis.options else ""
    return [
        *_questions(analysis),
        f"Model: {analysis.fit.formula}{calibrated}",
        *rows(analysis.prepared),
        *election_notes(analysis),
        *(fit.diagnostic.verdict for fit in analysis.fits),
    ]


def election_notes(analysis: Analysis) -> list[str]:
    """What chances and totals of seats rest on."""
    if (election := analysis.recipe.election) is None:
        return []
    notes = ["The party that comes first in an area takes its seat."]
    if election.seat_weights:
        notes = [f"The party that comes first in an area takes all its {election.seat_weights!r}."]
    if standing := analysis.recipe.files.standing:
        notes.append(f"A party has votes only where {standing} says that it stands.")
    error = analysis.estimates.polling_error
    return notes if error is None else [*notes, error.describe()]


def rows(prepared: Prepared) -> list[str]:
    return [
        f"Used {len(prepared.survey):,} of {text.count(prepared.rows, 'row')}.",
        *(f"Left out {text.count(n, 'row')}: {reason}." for reason, n in prepared.left_out.items()),
        *prepared.notes,
    ]


def methods(analysis: Analysis) -> str:
    """A paragraph for a paper's methods section."""
    prepared, recipe, files = analysis.prepared, analysis.recipe, analysis.recipe.files
    model, margins = analysis.fit.model.family.model, " and ".join(each_of(files.margins))
    priors = "weakly informative priors"
    if recipe.priors:
        priors = (
            f"priors set for {listed(recipe.priors, 20)}, and otherwise weakly informative ones"
        )
    sentences = [
        "The estimates are by multilevel regression and poststratification (MRP) of "
        f"{text.count(respondents(prepared.survey).sum(), 'respondent')} in {files.survey}; "
        f"{sum(prepared.left_out.values()):,} of its {text.count(prepared.rows, 'row')} were "
        "left out.",
        *_questions(analysis),
        f"The model is a Bayesian multilevel {model}: {analysis.fit.formula}, with {priors} "
        f"(method: {analysis.fit.diagnostic.method}; seed {recipe.seed}).",
    ]
    if recipe.chain:
        sentences.append(
            f"It was fitted in steps ({', '.join(links(analysis)).lower()}), each among those who "
            "passed the one before. They were multiplied within each cell and draw, to give "
            f"shares of {AMONG[recipe.chain.among]}."
        )
    if recipe.weights and recipe.weights_in_model:
        sentences.append(f"The weights in {recipe.weights!r} enter it as effective cell counts.")
    elif recipe.weights:
        sentences.append(f"The weights in {recipe.weights!r} are used only for direct estimates.")
    sentences.append(
        "Each posterior draw was poststratified over "
        f"{text.count(len(prepared.population), 'cell')} from {files.population or margins}"
        + (f", by {listed(prepared.groups, 12)}." if prepared.groups else ".")
    )
    if prepared.raked:
        sentences.append(
            f"The cells were split by {listed(prepared.raked, 12)}, modelled from demographics in "
            f"the survey and raked to the area margins in {margins}; the intervals "
            "include the uncertainty of that split."
        )
    if analysis.options.get("finite"):
        sentences.append(
            "Each estimate is of its group's own mean: the sampled answers, and simulated ones "
            "for everyone else."
        )
    if "calibrate" in analysis.options:
        known = " and ".join(filter(None, [*each_of(files.totals), total_in_words(recipe)]))
        sentences.append(f"Each draw was calibrated to {known} by shifting its predictions.")
    sentences += [*election_notes(analysis), *filter(None, [analysis.fit.diagnostic.note])]
    if analysis.period:
        sentences.append(f"Estimates that are not by period are for {when(analysis)}.")
    return " ".join([*sentences, "Estimates are posterior means, with central 90% intervals."])


def _questions(analysis: Analysis) -> list[str]:
    question, chain = analysis.recipe.question, analysis.recipe.chain
    if chain is None:
        return [describe(question)]
    steps = zip(links(analysis), filter(None, (chain.turnout, chain.major, question)), strict=True)
    return [f"{name}. {describe(step)}" for name, step in steps]
