"""Every question of a poll in one run: matched once, and fitted on every core."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Lock
from typing import cast

import pandas as pd

from mrp_analysis.analysis import Analysis, analyse_prepared
from mrp_analysis.preparation.files import prepare_files
from mrp_analysis.preparation.inputs import Inputs
from mrp_analysis.preparation.questions import question_columns, with_defaults
from mrp_analysis.preparation.terms import split_terms
from mrp_analysis.recipe import Question, Recipe
from mrp_analysis.summary import Shown
from mrp_core.errors import InputError, Remedy, listed
from mrp_core.estimates.population import By
from mrp_core.model.description import Progress
from mrp_core.parallel import CORES
from mrp_data.files.table import Table


@dataclass(eq=False, repr=False)
class Poll(Shown):
    """An `Analysis` for each question, under its column, and the cause for any that failed.

    >>> mrp.write_example(".")
    >>> recipe = mrp.Recipe(questions=["voted", "vote"])
    >>> poll = mrp.run_recipe(recipe, survey="poll.csv", population="population.csv")
    >>> list(poll.overview()["answer"])
    ['Yes', 'Clinton', 'Someone else', 'Trump']
    """

    analyses: dict[str, Analysis]
    failures: dict[str, InputError]
    recipe: Recipe  # with every default filled in, and the one to save
    notes: list[str]
    _most_rows = 20

    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        caption = [f"Poll of {len(self.analyses)} questions, with 90% intervals."]
        caption += not_fitted(self)
        if not all(each.prepared.has_sizes for each in self.analyses.values()):
            return caption, self.table()
        return caption, self.overview().drop(columns=["wording", "sd", "population"])

    @property
    def first(self) -> Analysis:
        """The first question that was fitted."""
        return next(iter(self.analyses.values()))

    def __getitem__(self, question: str) -> Analysis:
        if question in self.failures:
            raise self.failures[question]
        return self.analyses[question]

    def table(self, by: By = None, level: float = 0.9) -> pd.DataFrame:
        """Each question's own table, one below another, after a `question` column."""
        tables = {name: each.table(by, level) for name, each in self.analyses.items()}
        if any("question" in table for table in tables.values()):
            raise InputError("The results have their own column 'question'; rename yours.")
        keys = [name for each in tables.values() for name in each.loc[:, :"estimate"].columns[:-1]]
        first = ["question", *sorted(keys, key=lambda name: name == "category")]
        table = pd.concat(tables, names=["question"]).reset_index(level=0)
        return table[list(dict.fromkeys([*first, *table]))].reset_index(drop=True)

    def overview(self, level: float = 0.9) -> pd.DataFrame:
        """The whole population: a row for each question's yes, its mean, or each of its answers.

        With a trend, a row is for the `period` that it names.
        """
        table = self.table([], level)
        asked = [self.analyses[name] for name in table["question"]]
        answers = pd.Series([each.recipe.question.measure for each in asked])
        table.insert(1, "wording", [each.wording for each in asked])
        table.insert(
            2, "answer", table.pop("category").fillna(answers) if "category" in table else answers
        )
        if any(each.period for each in asked):
            table.insert(3, "period", [each.at for each in asked])
        return table

    def draws(self) -> pd.DataFrame:
        """A row a draw, and a column for each row of the table. Questions are independent."""
        each = [a.draws().add_prefix(f"{name} / ") for name, a in self.analyses.items()]
        return pd.concat(each, axis=1, join="inner")


def not_fitted(poll: Poll, word: Callable[[InputError], str] = str) -> list[str]:
    return [f"Not fitted: {name}. {word(error)}" for name, error in poll.failures.items()]


def first_analysis(result: Analysis | Poll) -> Analysis:
    return result.first if isinstance(result, Poll) else result


def find_questions(inputs: Inputs, recipe: Recipe) -> list[str]:
    """The columns that `questions="all"` stands for."""
    is_open = inputs.population or inputs.margins
    variables = inputs.read_population(recipe).variables if is_open else []
    return question_columns(cast(Table, inputs.survey), variables, recipe)


def analyse_poll(inputs: Inputs, recipe: Recipe, progress: Progress | None = None) -> Poll:
    """Run a recipe's `questions`. Each gets the very numbers that it would get alone."""
    survey, population = cast(Table, inputs.survey), inputs.read_population(recipe)
    notes = []
    if recipe.questions == "all":
        names = question_columns(survey, population.variables, recipe)
        asked = {name: Question(column=name) for name in names}
        others = [name for name in survey.columns if name not in asked]
        notes.append(f"Columns that are not taken as questions: {listed(others, 30)}.")
    else:
        asked = {survey.column(each.column or ""): each for each in recipe.questions}
        if len(asked) < len(recipe.questions):
            raise InputError("A question is chosen twice. Give each column once.")
        survey.load(asked)
    if not asked:
        raise InputError(f"{survey.name} has no column of answers, besides the population's.")
    notes += _check_shared(inputs, recipe, asked)

    shared: dict = {}
    reading = Lock()

    def run(name: str) -> Analysis:
        files = inputs.of_question(name, recipe)
        alone = recipe.alone(asked[name].changed(column=name))
        with reading:
            alone = alone.changed(question=with_defaults(survey, alone.question, recipe.question))
            prepared = prepare_files(files, population, alone, shared)
        return analyse_prepared(files, alone, prepared)

    analyses, failures = _run_each(run, asked, recipe.engine, progress)
    saved = _settled(recipe, asked, analyses).changed(files=inputs.names())
    return Poll(analyses, failures, saved, notes)


def _check_shared(inputs: Inputs, recipe: Recipe, names: Collection[str]) -> list[str]:
    """Stop at a choice that no question would take, or name it if its question is left out."""
    for_one = {
        "Known totals are": recipe.total is not None or inputs.totals,
        "Turnout is": recipe.chain,
        "Seats and candidates are": recipe.election or inputs.standing,
    }
    made = [choice for choice, is_made in for_one.items() if is_made]
    if column := recipe.question.column:
        is_asked = any(map(recipe.question.is_of, names))
        return [] if is_asked else [f"{x} for {column!r}, which is not in this run." for x in made]
    if made:
        raise InputError(f"{made[0]} for one question: say which.", Remedy("question"))
    survey, yes = cast(Table, inputs.survey), recipe.question.yes
    shared = (with_defaults(survey, Question(column=name), recipe.question) for name in names)
    if yes and not any(each.yes for each in shared):
        raise InputError(f"None of the questions has the answer {listed(yes)}.", Remedy("yes"))
    return []


def poll_of_trials(
    run: Callable[[str], Analysis], names: Collection[str], engine: str, progress: Progress | None
) -> Poll:
    """Several questions of a data set. Each has the sample and numbers that it would have alone."""
    trials, failures = _run_each(run, names, engine, progress)
    recipes = [trial.recipe for trial in trials.values()]
    recipe = recipes[0].changed(question={}, questions=[each.question for each in recipes])
    return Poll(trials, failures, recipe, [])


def _run_each(
    run: Callable[[str], Analysis], names: Collection[str], engine: str, progress: Progress | None
) -> tuple[dict[str, Analysis], dict[str, InputError]]:
    """The analyses, and the cause for each question that has none. If none has one, it stops."""

    def attempt(name: str) -> Analysis | InputError:
        try:
            analysis = run(name)
            analysis.table()
        except InputError as error:
            return error
        return analysis

    # Unlike `for_each`, a pool leaves this thread free to report progress, and so to cancel.
    pool, outcomes = ThreadPoolExecutor(CORES), {}
    try:
        # Kernels release the GIL. NUTS uses every core by itself.
        attempts = pool.map(attempt, names) if engine == "fast" else map(attempt, names)
        for done, name in enumerate(names):
            if progress:
                progress(done / len(names), f"Fitting {name}")
            outcomes[name] = next(attempts)
    finally:
        pool.shutdown(cancel_futures=True)
    analyses = {name: each for name, each in outcomes.items() if isinstance(each, Analysis)}
    failures = {name: each for name, each in outcomes.items() if isinstance(each, InputError)}
    if not analyses:
        raise next(iter(failures.values()))
    return analyses, failures


def _settled(recipe: Recipe, asked: dict[str, Question], analyses: dict[str, Analysis]) -> Recipe:
    """The recipe with each question's answers listed, and the model if they all have the same."""
    settled = {name: each.recipe for name, each in analyses.items()}
    main = next((each for name, each in settled.items() if recipe.question.is_of(name)), None)
    first = next(iter(settled.values()))
    is_one_model = len({tuple(split_terms(str(each.formula))) for each in settled.values()}) == 1
    own = ("question", "chain", "total", "election")
    return first.changed(
        questions=[
            settled[name].question if name in settled else recipe.alone(asked[name]).question
            for name in asked
        ],
        formula=first.formula if is_one_model else recipe.formula,
        by=first.by if all(each.by == first.by for each in settled.values()) else recipe.by,
        matches={name: match for each in settled.values() for name, match in each.matches.items()},
        **{choice: getattr(main or recipe, choice) for choice in own},
    )
