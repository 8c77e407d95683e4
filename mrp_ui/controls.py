"""The sidebar that pages share: data set, question, variant, predictors, sample and engine."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import streamlit as st

import mrp_core as mrp
from mrp_analysis.recipe import Recipe
from mrp_analysis.study.design import supported_variants
from mrp_analysis.upload import AS_PREPARED, Upload
from mrp_core.errors import listed
from mrp_core.families import FAMILIES, FamilyName
from mrp_core.fitting import Engine
from mrp_core.model.description import Progress
from mrp_core.model.variants import PARTS
from mrp_data.dataset import Dataset, SurveyQuestion
from mrp_ui import downloads, text, url
from mrp_ui.cache import PRIVATE
from mrp_ui.page import input_errors
from mrp_ui.progress import progress_bar
from mrp_ui.titles import Prior, predictor_title, priors_in_words, variant_title

Priors = tuple[tuple[str, Prior], ...]
EMBEDDED, OVER_TIME, UPLOAD = "cces-2016", "cces-2006-2010", "upload"
ENGINES: dict[Engine, str] = {"fast": "Fast", "pymc": "PyMC"}
SIZES = (100, 250, 500, 1000, 2000, 5000, 10_000)
_STARTING_POINTS = ("recommended", "baseline", "race_only", "no_demographics")


def load_dataset(name: str) -> Dataset:
    """A built-in data set. If it cannot be downloaded, the page ends with what to do."""
    return downloads.load_or_explain(name) or st.stop()


def offer_upload(upload: Upload | None) -> None:
    """Put a prepared upload in this visitor's menu of data sets, or with None take it out."""
    if upload is not st.session_state.get(UPLOAD):
        st.session_state[UPLOAD] = upload
        st.session_state.pop(PRIVATE, None)


def choose_dataset() -> Dataset:
    """A survey that is large enough to stand in for its population."""
    if not isinstance(data := choose_data(), Upload):
        return data
    if data.roleless:
        words = f"The variants on this page have no term for {listed(data.roleless)}."
        st.sidebar.caption(text.markdown(words))
    return data.as_population


def choose_data(*, over_time: bool = False) -> Dataset | Upload:
    entries = {name: entry for name, entry in mrp.DATASETS.items() if entry.survey_is_population}
    upload = st.session_state.get(UPLOAD)
    if over_time:
        entries = {OVER_TIME: entries[OVER_TIME]}
        upload = upload if upload and upload.analysis.period else None
    name = url.choose(
        st.sidebar.selectbox,
        "Data set",
        "dataset",
        {name: entry.title for name, entry in entries.items()}
        | ({UPLOAD: f"Your data: {upload.name}"} if upload else {}),
        default=UPLOAD if over_time else None,
        explicit=over_time,
        absent="has no trend" if over_time else url.ABSENT,
        help="\n\n".join(f"**{entry.title}.** {entry.description}" for entry in entries.values()),
    )
    if upload and name == UPLOAD:
        url.keep_private()
        return upload
    data = None
    with input_errors():
        data = downloads.load_or_explain(name)
    if data is None:
        if EMBEDDED in entries:
            st.button(f"Use {entries[EMBEDDED].title}", on_click=url.write, args=("dataset", None))
        st.stop()
    return data


def choose_question(data: Dataset | Upload) -> str:
    titles = {name: question.title for name, question in data.questions.items()}
    return url.choose(st.sidebar.selectbox, "Question", "question", titles)


def choose_family(question: SurveyQuestion) -> FamilyName | None:
    """How to model more than two answers, or None for the question's own way."""
    if not question.kind.has_categories:
        return None
    kinds = {name: kind.title for name, kind in FAMILIES.items() if kind.has_categories}
    kind = url.choose(
        st.sidebar.selectbox,
        "Treat the answers as",
        "family",
        kinds,
        question.family,
        help="\n".join(f"- **{title}:** {FAMILIES[name].model}." for name, title in kinds.items()),
    )
    return None if kind == question.family else kind


def choose_variant(data: Dataset | Upload) -> str:
    """A variant's full name, from a first part, further parts and state predictors."""
    _unpack_variant_name(data)
    parts = {name: PARTS[name].title for name in supported_variants(data, PARTS)}
    first = url.choose(
        st.sidebar.selectbox,
        "Variant",
        "variant",
        {AS_PREPARED: variant_title(AS_PREPARED)} | parts if isinstance(data, Upload) else parts,
        help="Which terms the model has.\n\n"
        + "\n".join(f"- **{part.title}.** {part.description}" for part in PARTS.values()),
    )
    # The predictors on screen stay on when the variant changes, but belong to one data set.
    were_shown = st.session_state.pop("predictors shown for", None) == data.name
    if first == AS_PREPARED:
        return first
    st.session_state["predictors shown for"] = data.name
    predictors = url.choose_many(
        st.sidebar.pills,
        "State predictors",
        "predictors",
        {name: text.markdown(predictor_title(name, data)) for name in data.predictors},
        default=list(data.predictors) if first == "recommended" else [],
        hold=were_shown,
        selection_mode="multi",
        help="Facts about each state that tell the model which states are alike. DPSP, the "
        "demographically purged state predictor, is the lean that a state shows across many "
        "other questions once demographics are allowed for.\n\n"
        + "\n".join(f"- {text.markdown(label)}" for label in data.predictors.values()),
    )
    further = url.choose_many(
        st.sidebar.multiselect,
        "Further terms",
        "terms",
        {name: title for name, title in parts.items() if name not in _STARTING_POINTS},
        placeholder="None",
        select_all=False,
    )
    if first == "recommended" and not predictors:
        first = "baseline"
        st.sidebar.caption("With no state predictor, Recommended is the same as Baseline.")
    elif first == "recommended" and len(predictors) == len(data.predictors):
        predictors = []
    return "+".join(dict.fromkeys([first, *further, *predictors]))


def choose_size(
    available: int,
    period: str | None = None,
    widget: Callable = st.sidebar.select_slider,
    name: str = "size",
) -> int | None:
    """A sample size for each period, or None for every respondent."""
    sizes = {str(size): f"{size:,}" for size in SIZES if size < available} | {"all": "All"}
    label = f"Sample size, each {period}" if period else "Sample size"
    usual = max((size for size in SIZES if size <= 1000 and size < available), default="all")
    size = url.choose(widget, label, name, sizes, str(usual))
    return None if size == "all" else int(size)


def choose_sample(*, disabled: bool = False) -> int:
    hint = "Each number is a different random sample. The same number gives the same people."
    return url.number(
        "Sample number", "sample", 1, min_value=1, max_value=9999, help=hint, disabled=disabled
    )


def choose_engine() -> Engine:
    """The engine switch, drawn wherever it is called."""
    return url.choose(
        st.segmented_control,
        "Engine",
        "engine",
        ENGINES,
        required=True,
        help="Both fit the same model. Fast takes a fraction of a second and checks itself. "
        "PyMC runs the NUTS sampler, the usual reference, and takes from seconds to minutes.",
    )


def choose_priors() -> Priors:
    """Those that the visitor set on the Model page, with a way back to the defaults."""
    try:
        priors = Recipe.checked({"priors": json.loads(url.read("priors") or "{}")}).priors
    except ValueError, RecursionError:
        st.warning("The priors in this address cannot be read, so the defaults are used.")
        priors = {}
    write_priors(priors)
    if priors:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(text.markdown(f"With your priors: {priors_in_words(priors.items())}."))
            st.button("Clear these priors", on_click=write_priors, args=({},))
    return tuple(priors.items())


def write_priors(priors: Mapping[str, Prior]) -> None:
    url.write("priors", json.dumps(priors, separators=(",", ":")) if priors else None)


def fitting(
    job: object, engine: Engine, on_cancel: Callable[[], Any] | None = None
) -> AbstractContextManager[Progress]:
    """Progress for a fit. Cancelling PyMC calls `on_cancel`, or else resets the engine switch."""
    if engine == "pymc":
        on_cancel = on_cancel or (lambda: url.write("engine", None))
        return progress_bar(job, on_cancel=on_cancel, at_once=True)
    return progress_bar(job, at_once=not mrp.is_compiled())


def _unpack_variant_name(data: Dataset | Upload) -> None:
    """Let a typed link give a whole name, `variant=baseline+dpsp`, as the command line does."""
    names = (url.read("variant") or "").replace("+", " ").split()
    if len(names) > 1:
        parts = [name for name in names if name in PARTS] or ["baseline"]
        predictors: Sequence[str] = [name for name in names if name in data.predictors]
        url.write("variant", parts[0])
        url.write("terms", "|".join(parts[1:]) or None)
        url.write("predictors", "|".join(predictors) or None)
