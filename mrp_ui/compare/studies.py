"""Which study the Compare page shows: a quick shared one, the visitor's own, or a saved one."""

import threading
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from mrp_analysis.study.design import Settings, plan_runs, supported_variants
from mrp_analysis.study.results import KEYS, open_saved
from mrp_analysis.study.runner import Study, available_cores, run_study
from mrp_core.errors import InputError
from mrp_data.builtin import DATASETS
from mrp_data.dataset import Dataset
from mrp_ui import text
from mrp_ui.cache import SharedCache
from mrp_ui.export import ENDINGS
from mrp_ui.page import input_errors, uploads_allowed
from mrp_ui.progress import progress_bar

SIZES = (250, 500, 1000, 2500, 5000, 10_000, None)
QUICK_QUESTIONS = 13
MOST_RUNS = 200_000
_FEW = ("baseline", "baseline+pres_vote", "recommended")


@dataclass(frozen=True)
class Quick:
    """A study small enough to appear unasked."""

    variants: tuple[str, ...] | None = None
    sizes: tuple[int | None, ...] = (1000,)
    samples: int = 1
    intervals: bool = False
    groups: str | None = None


_WIDTHS = Quick(("baseline+pres_vote", "baseline+dpsp", "baseline+pres_vote+dpsp"), intervals=True)
ALL_VARIANTS = (Quick(samples=2),)
ALL_CLAIMS = (*ALL_VARIANTS, Quick(("baseline",), (None,)), _WIDTHS)
ALL_SIZES = (Quick(_FEW, SIZES),)
WITH_INTERVALS = (Quick((*_FEW, "no_demographics"), samples=2, intervals=True),)
WITH_GROUPS = (Quick((*_FEW, "state_race+pres_vote"), samples=2, groups="race"),)

_quick_studies = SharedCache(12)
# One visitor's study at a time has the spare cores, which bounds the server's load and memory.
_turn = threading.Lock()


def quick_runs(data: Dataset, parts: tuple[Quick, ...]) -> pd.DataFrame:
    runs = pd.concat([_shared_runs(data, part) for part in parts], ignore_index=True)
    return runs.drop_duplicates(KEYS, keep="last")


def _shared_runs(data: Dataset, quick: Quick) -> pd.DataFrame:
    questions = data.binary_questions
    step = max(len(questions) / QUICK_QUESTIONS, 1)
    spread = [questions[int(step * place)] for place in range(round(len(questions) / step))]
    with progress_bar((data.name, quick)) as progress:
        return _quick_studies.get(
            (data.name, quick),
            lambda: run_study(
                data,
                spread,
                quick.variants,
                quick.sizes,
                quick.samples,
                intervals=quick.intervals,
                groups=quick.groups,
                workers=1,
                progress=progress,
            ),
            progress,
        )


def own_runs(data: Dataset) -> pd.DataFrame | None:
    """Show the controls for a study of one's own, and give its runs if there is one."""
    state = st.session_state
    with st.sidebar:
        with st.expander("Run a larger study"), input_errors():
            _study_form(data)
        if uploads_allowed():
            with st.expander("Open a saved study"), input_errors():
                _upload_saved()
    if "compare.study" in state and state.get("compare.running"):
        _run(state["compare.study"])
    if "compare.study" not in state and "compare.runs" not in state:
        return None
    study = state.get("compare.study")
    if "compare.runs" not in state:
        state["compare.runs"] = state["compare.study"].table()
    with st.container(horizontal=True, vertical_alignment="center"):
        if study and study.remaining:
            st.markdown(f"Stopped after {len(study.finished):,} of {len(study.plan):,} runs.")
            st.button("Carry on", on_click=_start, args=(study,), type="primary")
        st.button("Back to the quick study", on_click=_forget)
    return state["compare.runs"]


def describe(runs: pd.DataFrame, whose: str) -> None:
    """Say what the runs are, and count those with no result."""
    if runs.empty:
        return
    name, counts = runs["dataset"].iloc[0], runs["status"].value_counts()
    sentence = (
        f"{whose} of {DATASETS[name].title if name in DATASETS else name}: "
        f"{text.count(runs['question'].nunique(), 'question')}; {text.count(len(runs), 'run')}; "
        f"{counts.get('failed', 0):,} failed"
    )
    if "unsupported" in counts:
        sentence += f"; {counts['unsupported']:,} not possible on this data"
    reasons = runs.loc[runs["status"] != "ok", "problem"].unique()[:5]
    st.caption(
        text.markdown(f"{sentence}."),
        help="\n".join(f"- {text.markdown(reason)}" for reason in reasons) or None,
    )


def _study_form(data: Dataset) -> None:
    with st.form(f"compare.form.{data.name}", border=False):
        questions = st.multiselect(
            "Questions",
            data.binary_questions,
            format_func=lambda name: data.questions[name].title,
            placeholder=f"All {len(data.binary_questions)}",
        )
        standard = supported_variants(data)
        variants = st.multiselect(
            "Variants",
            standard,
            placeholder=f"All {len(standard)}",
            accept_new_options=True,
            help="Type your own by joining parts with +. The baseline always runs.",
        )
        sizes = st.multiselect(
            "Sample sizes",
            [size or len(data.survey) for size in SIZES],
            [1000],
            format_func=lambda size: "All" if size == len(data.survey) else f"{size:,}",
        )
        samples = st.number_input("Samples a question", 1, 100, 10)
        seed = st.number_input("Seed", 0, 1_000_000, 1)
        intervals = st.checkbox(
            "Intervals", help="Adds coverage, expected error and measures of fit. Much slower."
        )
        groups = st.selectbox("Groups within states", data.cell_variables, None, placeholder="None")
        if st.form_submit_button("Run study", type="primary"):
            chosen = ["baseline", *variants] if variants else None
            plan = plan_runs(data, questions or None, chosen, sizes, samples)
            if len(plan) > MOST_RUNS:
                raise InputError(f"This page makes at most {MOST_RUNS:,} runs: use mrp study.")
            _start(Study(data, plan, Settings(seed, "fast", intervals, groups)))


def _upload_saved() -> None:
    upload = st.file_uploader("Runs from this page or mrp study", ENDINGS)
    if upload is not None and upload.file_id != st.session_state.get("compare.opened"):
        runs = open_saved(upload.name, upload.getvalue())
        _forget()
        st.session_state.update({"compare.runs": runs, "compare.opened": upload.file_id})


def _start(study: Study) -> None:
    _forget()
    st.session_state.update({"compare.study": study, "compare.running": True})


def _stop() -> None:
    st.session_state["compare.running"] = False


def _forget() -> None:
    for name in ("study", "runs", "running"):
        st.session_state.pop(f"compare.{name}", None)


def _run(study: Study) -> None:
    """Any click interrupts this. Finished runs are kept, and it carries on unless stopped."""
    notice = st.empty()
    notice.info(f"Making {text.count(len(study.plan), 'run')}. Cancel shows those finished so far.")
    with progress_bar("study", on_cancel=_stop, at_once=True) as progress:
        while not _turn.acquire(timeout=0.3):
            progress(0, "Waiting for another visitor's study to finish")
        try:
            with input_errors():
                spare = max(available_cores() - 1, 1)
                study.run(workers=spare, background=True, progress=progress)
        finally:
            _turn.release()
    _stop()
    notice.empty()
