"""`mrp fit --dataset`: one question of a built-in data set, or several."""

import argparse
from functools import partial

import mrp_core as mrp
from mrp_analysis.poll import not_fitted, poll_of_trials
from mrp_core.errors import InputError
from mrp_ui.cli import outputs
from mrp_ui.cli.progress import progress_bar
from mrp_ui.cli.recipe_flags import names_in, priors_in, with_advice


def run(arguments: argparse.Namespace) -> None:
    wanted, engine = arguments.questions, arguments.engine or "fast"
    if wanted and (arguments.question or arguments.seats):
        raise InputError("With --dataset, --questions goes with neither --question nor --seats.")
    if not (arguments.question or wanted):
        raise InputError(f"Choose a --question; 'mrp data list {arguments.dataset}' shows them.")
    result: mrp.Analysis | mrp.Poll
    with progress_bar() as progress:
        data = mrp.load_dataset(arguments.dataset, progress)
        run_trial = partial(
            mrp.run_trial,
            data,
            variant=arguments.variant,
            size=arguments.sample,
            sample=1 if arguments.seed is None else arguments.seed,
            poll=arguments.poll,
            by=None if arguments.by is None else names_in(arguments.by),
            family=arguments.family,
            engine=engine,
            priors=priors_in(arguments.prior),
            prior_width=1.0 if arguments.prior_width is None else arguments.prior_width,
        )
        if wanted:
            names = data.questions if wanted == "all" else names_in(wanted) or [wanted]
            asked = [data.question(name).name for name in names]
            result = poll_of_trials(run_trial, asked, engine, progress)
            lines = [repr(trial.fit) for trial in result.analyses.values()]
            lines += not_fitted(result, with_advice)
        else:
            result = run_trial(arguments.question, progress=progress)
            lines = [repr(result.fit)]
    if arguments.seats:
        lines.append(mrp.PollingError().describe())
    outputs.write(result, arguments, lines, {})
