"""The six steps. Each draws its controls and numbers in one column and its figure in the other."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import mrp_core as mrp
from mrp_analysis.target import find_target
from mrp_analysis.trial import Trial
from mrp_data.dataset import Dataset
from mrp_data.geography.states import STATE_NAMES
from mrp_ui import controls, text, url
from mrp_ui.cache import SharedCache
from mrp_ui.choices import Choices
from mrp_ui.figures import teaching, theme
from mrp_ui.figures.estimates import row_labels
from mrp_ui.figures.scatters import against_truth
from mrp_ui.lesson.polls import QUESTION, VARIANT, SkewedPoll, cells_of_state, weighted_means
from mrp_ui.show import number_row, set_subject, show_figure, show_number
from mrp_ui.snippets import add_code
from mrp_ui.titles import predictor_title, variant_title
from mrp_ui.views.truth import show_metrics

_SKEWED, _AVERAGES = SharedCache(24), SharedCache(64)
POLLS_AVERAGED = 20
_ON_AVERAGE = f"{{}} over {POLLS_AVERAGED} polls"
# A variable, who answers more readily, and their levels.
SKEWS = {
    "education": ("Graduates", ("College degree",)),
    "age": ("Under-40s", ("18-29", "30-39")),
    "race": ("White people", ("White",)),
}


@dataclass(frozen=True)
class Step:
    label: str
    title: str
    idea: str
    discuss: str
    draw: Callable[[Dataset, DeltaGenerator], None]


def _size(data: Dataset) -> int | None:
    available = find_target(data, QUESTION).available
    return controls.choose_size(available, widget=st.select_slider, name="people")


def _sample() -> int:
    """The poll's number, which every step keeps. Only the first offers to change it."""
    number = url.read_number("poll_number", 1, 1, 9999)
    url.write("poll_number", None if number == 1 else str(number))
    return number


def show_poll_number() -> None:
    """Say which poll is in use, once it is not the first, and offer the way back."""
    if (number := _sample()) > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"This is poll {number}. Any one poll can be lucky or unlucky.")
            st.button("Back to poll 1", on_click=url.write, args=("poll_number", None))


def _run(chosen: Choices) -> Trial:
    add_code(chosen.code(), "table, metrics = analysis.table(), analysis.metrics")
    return cast(Trial, chosen.run_as_subject())


def _run_skewed(poll: SkewedPoll) -> Trial:
    skew = "Trump voters" if poll.column == QUESTION else SKEWS[poll.column][0]
    set_subject(
        question=poll.data.questions[QUESTION].title,
        answers="Yes",
        model=variant_title(VARIANT, poll.data),
        data=f"{poll.data.title}, {poll.size:,} respondents, poll {poll.sample}, "
        f"{skew} at {poll.odds}×",
    )
    add_code(poll.code())
    with controls.fitting(poll, "fast") as progress:
        return _SKEWED.get(poll, lambda: poll.run(progress), progress)


def _averages(key: object, run: Callable[[int], Trial]) -> pd.Series:
    """Each metric's average over polls, which one poll's luck does not sway."""

    def average() -> pd.Series:
        scores = []
        for number in range(1, POLLS_AVERAGED + 1):
            progress(number / POLLS_AVERAGED, "Averaging over polls")
            scores.append(run(number).metrics)
        return pd.DataFrame(scores).mean()

    add_code(
        f"average = pd.DataFrame(run(n).metrics for n in range(1, {POLLS_AVERAGED + 1})).mean()"
    )
    with controls.fitting(key, "fast") as progress:
        return _AVERAGES.get(key, average, progress)


def _steady_span(table: pd.DataFrame) -> list[float]:
    """Axes that stay put while a control moves, unless a dot would fall off them."""
    return theme.padded_range([0.15, 0.65], table[["estimate", "truth"]])


def raw_means(data: Dataset, figure_column: DeltaGenerator) -> None:
    chosen = Choices(data, QUESTION, "no_demographics", _size(data), _sample())
    following = str(chosen.sample % 9999 + 1)
    st.button(
        "Draw a new poll",
        type="primary",
        on_click=url.write,
        args=("poll_number", following),
        disabled=chosen.size is None,
    )
    trial = _run(chosen)
    table = trial.table()
    add_code('unpolled, wyoming = table["raw"].isna().sum(), table[table["state"] == "WY"]')
    wyoming = table.set_index("state").loc["WY"]
    with number_row():
        polled = f"{wyoming['respondents']:,.0f}"
        show_number("Polled in Wyoming", polled, f"In poll {chosen.sample}.")
        show_number("States with nobody", f"{table['raw'].isna().sum()}", "They have no raw mean.")
        show_metrics(trial.metrics, "raw_error")
    figure = against_truth(
        table,
        "raw",
        name="Raw mean",
        colour=theme.RAW,
        span=(-0.04, 1.04),
        height=teaching.HEIGHT,
        sized=True,
    )
    if wyoming["respondents"]:
        figure.layout.annotations = [teaching.callout(wyoming["truth"], wyoming["raw"], "Wyoming")]
    with figure_column:
        show_figure(
            figure,
            "Trump's share in each state: the poll against the truth",
            "A state on the dashed line is exactly right; larger dots have more respondents.",
            table[["state", "respondents", "raw", "truth"]],
        )


def skewed_sample(data: Dataset, figure_column: DeltaGenerator) -> None:
    groups = {column: who for column, (who, _) in SKEWS.items()}
    column = url.choose(
        st.segmented_control, "Who answers more readily", "skew", groups, required=True
    )
    odds = {times: f"{times}×" for times in (1, 2, 4, 8)}
    times = url.choose(st.select_slider, "How much more", "odds", odds, default=4)
    poll = SkewedPoll(data, column, SKEWS[column][1], times, 2000, _sample())
    trial = _run_skewed(poll)
    nation, table = trial.table([]).iloc[0], trial.table().set_index("state")
    weighted, weighted_by_state = (weighted_means(trial, column, by) for by in ([], ["state"]))
    add_code(
        "from mrp_ui.lesson.polls import weighted_means",
        f'weighted, states = (weighted_means(analysis, "{column}", by) for by in ([], ["state"]))',
        'errors = table[["raw", "estimate"]].assign(weighted=states).sub(table["truth"], axis=0)',
    )
    national = {
        "Truth": (nation["truth"], "Trump's national share among everyone."),
        "Raw mean": (nation["raw"], "The national share in the skewed poll."),
        "Weighted": (weighted[0], f"The same, weighted to the population's mix by {column}."),
        "MRP": (nation["estimate"], "The model's predictions, added up over the population."),
    }
    with number_row():
        for name, (share, hint) in national.items():
            show_number(name, text.percent(share), hint)
    methods = {"Raw mean": table["raw"], "Weighted": weighted_by_state, "MRP": table["estimate"]}
    errors = pd.DataFrame(methods).sub(table["truth"], axis=0)
    colours = dict(zip(methods, (theme.RAW, theme.WEIGHTED, theme.MRP), strict=True))
    with figure_column:
        show_figure(
            teaching.error_strips(errors, colours),
            "The error in each state",
            "Each dot is a state; a thick stroke away from zero is bias, and scatter is noise.",
            errors.reset_index(),
        )


def partial_pooling(data: Dataset, figure_column: DeltaGenerator) -> None:
    chosen = Choices(data, QUESTION, "no_demographics", _size(data), _sample())
    trial = _run(chosen)
    table = trial.table()
    moved = (table["estimate"] - table["raw"]).abs().mean()
    add_code('moved = (table["estimate"] - table["raw"]).abs().mean()')
    with number_row():
        show_number("Average arrow", text.points(moved), "How far the model moves a raw mean.")
        show_metrics(trial.metrics, "raw_error", "mean_error")
    with figure_column:
        show_figure(
            teaching.pooling_arrows(table, trial.sample[QUESTION].mean()),
            "From raw mean to estimate",
            "Each arrow is a state, pulled towards the dashed national mean.",
            table,
        )


def by_hand(data: Dataset, figure_column: DeltaGenerator) -> None:
    states = {state: STATE_NAMES[state] for state in data.areas["state"]}
    states = dict(sorted(states.items(), key=lambda pair: pair[1]))
    state = url.choose(st.selectbox, "State", "state", states, default="GA")
    chosen = Choices(data, QUESTION, "baseline+pres_vote", 1000, _sample())
    variables = ["race", "education"]
    cells = cells_of_state(_run(chosen), state, variables)
    cells = cells.assign(label=row_labels(cells, variables))
    people, yes = cells["population"].sum(), cells["yes"].sum()
    truth = find_target(data, QUESTION, None).truth[state]
    with number_row():
        show_number("Predicted for Trump", f"{yes:,.1f}", "The sum of the last column.")
        show_number("÷ people", f"{people:,.0f}", "Here the full survey stands in for a census.")
        hint = f"The truth is {text.percent(truth)}."
        show_number("= MRP estimate", text.percent(yes / people), hint)
    with figure_column:
        show_figure(
            teaching.cell_blocks(cells, yes / people),
            f"The cells of {states[state]}",
            "A block is as wide as its people and as tall as its prediction; level them all and "
            "you have the line.",
            cells.drop(columns="label"),
        )
        total = {"label": "Total", "respondents": cells["respondents"].sum(), "population": people}
        rows = pd.concat([cells, pd.DataFrame([total | {"estimate": yes / people, "yes": yes}])])
        worked = {
            "Cell": rows["label"],
            "Polled": rows["respondents"].map("{:,.0f}".format),
            "People": rows["population"].map("{:,.0f}".format),
            "× prediction": rows["estimate"].map(text.percent),
            "= for Trump": rows["yes"].map("{:,.1f}".format),
        }
        st.table(pd.DataFrame(worked), hide_index=True, border="horizontal")
        st.caption(
            "Each row is rounded after it is worked out, so a product or sum done by hand can "
            "differ in its last figures."
        )
    add_code(
        f"cells = analysis.fit.poststratify(analysis.population, by={['state', *variables]})",
        f"table = cells.table().query(\"state == '{state}'\")",
        'table = table.assign(yes=table["population"] * table["estimate"])',
        'yes, people = table["yes"].sum(), table["population"].sum()',
        "share = yes / people",
    )


def state_predictor(data: Dataset, figure_column: DeltaGenerator) -> None:
    titles = {"none": "None"} | {name: predictor_title(name, data) for name in data.predictors}
    predictor = url.choose(
        st.pills,
        "State predictor",
        "predictor",
        titles,
        required=True,
        wrap=True,
        help="\n".join(f"- {label}" for label in data.predictors.values()),
    )
    variant = "baseline" if predictor == "none" else f"baseline+{predictor}"
    chosen = Choices(data, QUESTION, variant, 1000, _sample())
    trial = _run(chosen)
    with figure_column:
        show_figure(
            against_truth(trial.table(), span=_steady_span(trial.table()), height=teaching.HEIGHT),
            "Estimate against truth",
            "A cloud flatter than the dashed line has been shrunk too far.",
            trial.table(),
        )
    add_code(
        "import pandas as pd",
        f'run = lambda n: mrp.run_trial(analysis.target.data, "{QUESTION}", "{variant}", sample=n)',
    )
    names = ("shrinkage", "correlation", "mean_error")
    averages = _averages(variant, lambda n: mrp.run_trial(data, QUESTION, variant, sample=n))
    with number_row():
        show_metrics(trial.metrics, *names, beside=averages, note=_ON_AVERAGE)
    st.caption("One poll can go either way by luck, so judge a predictor by the averages.")


def hidden_bias(data: Dataset, figure_column: DeltaGenerator) -> None:
    odds = {share: text.percent(share, 0) for share in (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)}
    shy = url.choose(
        st.select_slider, "Trump voters' response rate, against others'", "shy", odds, default=0.6
    )
    sizes = {size: f"{size:,}" for size in (500, 1000, 2000, 5000)}
    size = url.choose(st.select_slider, "Sample size", "polled", sizes, default=2000)
    poll = SkewedPoll(data, QUESTION, (1,), shy, size, _sample())
    trial = _run_skewed(poll)
    table = trial.table()
    with figure_column:
        show_figure(
            against_truth(table, intervals=True, span=_steady_span(table), height=teaching.HEIGHT),
            "Estimate against truth",
            "Strokes are 90% intervals. Over many fair polls nine in ten cross the dashed line, "
            "but one poll's luck moves all its states together.",
            table,
        )
    nation = trial.table([]).iloc[0]
    interval = f"{text.percent(nation['lower'])} to {text.percent(nation['upper'])}"
    averages = _averages(replace(poll, sample=0), lambda n: replace(poll, sample=n).run())
    with number_row():
        hint = "Trump's national share among everyone."
        show_number("Truth", text.percent(nation["truth"]), hint)
        show_number("MRP's 90% interval", interval, "For the same national share.")
        show_metrics(trial.metrics, "coverage", beside=averages, note=_ON_AVERAGE)


STEPS = (
    Step(
        "Small samples",
        "A national poll has almost nobody in Wyoming",
        "Treat a very large 2016 survey as the whole country, so that we know each state's true "
        "vote. Now poll it, and average the answers in each state.",
        "How large must a national poll be before you would report its figure for Wyoming?",
        raw_means,
    ),
    Step(
        "Skewed samples",
        "Some people answer polls more than others",
        "Weighting counts the scarce people for more. MRP predicts each kind of person, then "
        "counts them as the population does. The numbers below are national.",
        "Weighting removes the bias. Why does it leave the states so scattered?",
        skewed_sample,
    ),
    Step(
        "Partial pooling",
        "Small states borrow from the rest",
        "A multilevel model, the MR of MRP, weighs a state's own respondents against the nation. "
        "The fewer it has, the further it is pulled.",
        "Which arrows are longest, and what happens to them as the sample grows?",
        partial_pooling,
    ),
    Step(
        "Poststratification",
        "Predict each kind of person, then add them up",
        "This is the P of MRP. Split a state into cells, multiply the people in each by the "
        "model's prediction for them, and add. Each cell here pools its ages and sexes.",
        "Find a cell in which nobody was polled. Where does its prediction come from?",
        by_hand,
    ),
    Step(
        "State predictors",
        "A state predictor undoes over-shrinkage",
        "Knowing only demographics, the model pulls every state towards the same middle. Tell it "
        "one fact about each state, and it pulls each towards states like it.",
        "Past vote suits this question. What would you choose for a question on religion?",
        state_predictor,
    ),
    Step(
        "Where it fails",
        "MRP cannot see who chose not to answer",
        "Suppose that Trump voters hang up more often than neighbours just like them. No "
        "demographic reveals it, so the model is sure of itself and wrong.",
        "A larger sample narrows the intervals. Does that help? What would?",
        hidden_bias,
    ),
)
