"""A study that the visitor runs or opens. The address names it, so Back and a reload find it."""

import secrets
import threading
from collections import deque
from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from mrp_analysis.study.claims import PAPER_SIZE
from mrp_analysis.study.design import StudyOptions, plan_runs, supported_variants
from mrp_analysis.study.results import open_saved
from mrp_analysis.study.runner import Study, available_cores
from mrp_core.errors import InputError
from mrp_data.dataset import Dataset
from mrp_ui import text, url
from mrp_ui.compare.running import carry_out
from mrp_ui.compare.shown import NOT_RUN, ShownStudy
from mrp_ui.compare.standard import sizes_for
from mrp_ui.controls import UPLOAD
from mrp_ui.export import ENDINGS
from mrp_ui.page import input_errors, uploads_allowed, warn_before_leaving
from mrp_ui.titles import short_title

MOST_RUNS = 200_000


@dataclass(eq=False)
class _CustomStudy:
    data: Dataset  # the one in the menu when this was started or opened
    study: Study | None = None  # None if it came from a file
    runs: pd.DataFrame | None = None
    running: bool = False
    upload: object = None  # what private data was made from
    token: str = field(default_factory=lambda: secrets.token_hex(8))


# The latest studies of built-in data outlive their sessions. Uploads and files never do.
_recent: deque[_CustomStudy] = deque(maxlen=6)
# One visitor's study at a time has the spare cores, which bounds the server's load and memory.
_turn = threading.Lock()


def custom_study(data: Dataset) -> ShownStudy | None:
    """Show the controls for running or opening a study, and give it if there is one to show."""
    with st.sidebar:
        with st.expander("Run a larger study"), input_errors():
            _study_form(data)
        if uploads_allowed():
            with st.expander("Open a saved study"), input_errors():
                _upload_saved(data)
    token = url.read("study")
    custom = next((found for found in (*_in_session(), *_recent) if found.token == token), None)
    url.write("study", token if custom else None)
    if any(found.study and found.data.is_private for found in _in_session()):
        warn_before_leaving()
    if token and custom is None:
        st.warning("The study that this address names is no longer kept. Run or open it again.")
    elif custom and custom.data is not data:
        kept, now = text.markdown(custom.data.title), text.markdown(data.title)
        st.info(f"This shows {now}. Your study is kept: choose {kept} to see it again.")
    elif custom:
        return _show(custom)
    elif earlier := [found for found in _in_session() if found.data is data]:
        st.button("Show your study", on_click=url.write, args=("study", earlier[-1].token))
    return None


def _in_session() -> deque[_CustomStudy]:
    """This visitor's latest studies, less any of an upload that has since been replaced."""
    studies = st.session_state.setdefault("compare.custom", deque(maxlen=3))
    for custom in list(studies):
        if custom.data.is_private and custom.upload is not st.session_state.get(UPLOAD):
            studies.remove(custom)
    return studies


def _add(custom: _CustomStudy) -> None:
    _in_session().append(custom)
    if custom.data.is_private:
        custom.upload = st.session_state.get(UPLOAD)
    elif custom.study:
        _recent.append(custom)
    url.write("study", custom.token)


def _show(custom: _CustomStudy) -> ShownStudy:
    def set_running(running: bool) -> None:
        custom.running = running

    study, runs = custom.study, custom.runs
    if study and custom.running:
        custom.runs = runs = None
        with input_errors():
            carry_out(
                [study],
                f"Making {text.count(len(study.plan), 'run')}. Cancel shows those finished so far.",
                turn=_turn,
                workers=max(available_cores() - 1, 1),
                on_cancel=lambda: set_running(False),
            )
        set_running(False)
    if runs is None:
        assert study is not None
        runs = custom.runs = study.table()
    with st.container(horizontal=True):
        if study and len(runs) < len(study.plan):
            st.button("Carry on", on_click=set_running, args=(True,), type="primary")
        st.button("Back to the standard study", on_click=url.write, args=("study", None))
    if study:
        return ShownStudy("Your study", runs, custom.data, len(study.plan) - len(runs))
    not_run = int(runs[NOT_RUN].fillna(0).max()) if NOT_RUN in runs else 0
    data = custom.data if runs["dataset"].iloc[0] == custom.data.name else None
    return ShownStudy("Your study", runs, data, not_run)


def _study_form(data: Dataset) -> None:
    with st.form(f"compare.form.{data.name}", border=False):
        questions = st.multiselect(
            "Questions",
            data.binary_questions,
            format_func=lambda name: data.questions[name].title,
            placeholder=f"All {len(data.binary_questions)}",
            filter_mode="contains",
        )
        standard = supported_variants(data)
        # A looser match would turn a typed name into some other variant that resembles it.
        variants = st.multiselect(
            "Variants",
            standard,
            format_func=short_title,
            placeholder=f"All {len(standard)}",
            accept_new_options=True,
            filter_mode="prefix",
            select_all=False,
            help="Type your own by joining parts with +, as in `region+dpsp`. The baseline always "
            "runs.",
        )
        sizes = st.multiselect(
            "Sample sizes",
            sizes_for(data),
            min(PAPER_SIZE, len(data.survey)),
            format_func=lambda size: "All" if size == len(data.survey) else f"{size:,}",
        )
        samples = st.number_input("Samples a question", 1, 100, 10)
        seed = st.number_input("Seed", 0, 1_000_000, 1)
        intervals = st.checkbox(
            "Intervals", help="Adds coverage, expected error and measures of fit. Much slower."
        )
        groups = st.selectbox(
            "Groups within states", data.cell_variables, None, text.heading, placeholder="No groups"
        )
        if st.form_submit_button("Run study", type="primary"):
            chosen = ["baseline", *variants] if variants else None
            plan = plan_runs(data, questions or None, chosen, sizes, samples)
            if len(plan) > MOST_RUNS:
                raise InputError(f"This page makes at most {MOST_RUNS:,} runs: use mrp study.")
            study = Study(data, plan, StudyOptions(seed, "fast", intervals, groups))
            _add(_CustomStudy(data, study, running=True))


def _upload_saved(data: Dataset) -> None:
    upload = st.file_uploader("Runs from this page or mrp study", ENDINGS)
    if upload is not None and upload.file_id != st.session_state.get("compare.opened"):
        _add(_CustomStudy(data, runs=open_saved(upload.name, upload.getvalue())))
        st.session_state["compare.opened"] = upload.file_id
