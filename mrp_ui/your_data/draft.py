"""One visitor's files and choices. They live in that visitor's session, and in no shared cache."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from mrp_analysis.preparation.inputs import Inputs
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError, Remedy
from mrp_data.files.reading import TABLE_ENDINGS, open_table
from mrp_data.files.table import Table, find_name
from mrp_data.matching.population import Population
from mrp_ui import text
from mrp_ui.page import uploads_allowed

Result = TypeVar("Result")
# Where each choice that an error may ask for is made.
_STEPS = {
    "Survey": ("survey",),
    "Question": ("question", "yes", "family", "order"),
    "Population": ("population", "margins", "count"),
    "Match": ("column", "levels", "leave_unmatched"),
}


@dataclass
class Draft:
    inputs: Inputs = field(default_factory=Inputs)
    recipe: Recipe = field(default_factory=Recipe)
    step: str = "Survey"
    edition: int = 0  # part of every widget's key: a new one makes them all read the recipe again
    refusals: dict[str, str] = field(default_factory=dict)  # of uploads, by widget
    _latest: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def key(self, *parts: object) -> str:
        return "-".join(map(str, ("your_data", self.edition, *parts)))

    def choose(self, **choices: Any) -> None:
        self.recipe = self.recipe.changed(**choices)

    def attach(self, **files: Any) -> None:
        self.inputs = replace(self.inputs, **files)
        self.edition += 1

    def latest(self, name: str, depends_on: object, compute: Callable[[], Result]) -> Result:
        """The last result under this name, computed again only when what it depends on changes."""
        if name not in self._latest or self._latest[name][0] != depends_on:
            self._latest[name] = depends_on, compute()
        return self._latest[name][1]

    def survey(self) -> Table:
        if self.inputs.survey is None:
            raise InputError("Open a survey first, or try the example.", Remedy("survey"))
        return self.inputs.survey

    def population(self) -> Population:
        inputs, recipe = self.inputs, self.recipe
        depends_on = inputs.population, inputs.margins, inputs.areas, recipe.count, recipe.area
        return self.latest("population", depends_on, lambda: inputs.read_population(recipe))

    def recipe_in_force(self) -> Recipe:
        """The recipe, less its matches for variables of a file that is not open now."""
        variables = self.population().variables
        matches = self.recipe.matches.items()
        return self.recipe.changed(matches={v: m for v, m in matches if find_name(v, variables)})

    def require_question(self) -> None:
        self.survey()
        if self.recipe.question.column is None and self.recipe.formula is None:
            raise InputError("Choose a question first.", Remedy("question"))


def run_steps(steps: Mapping[str, Callable[[Draft], None]]) -> None:
    """Show the row of steps, the visitor's current one, and the way to the next."""
    draft: Draft = st.session_state.setdefault("your_data.draft", Draft())
    names = list(steps)

    def go(step: str | None = None) -> None:
        draft.step = step or st.session_state["your_data.step"]

    st.session_state["your_data.step"] = draft.step
    st.segmented_control(
        "Step",
        names,
        format_func=lambda name: f"{names.index(name) + 1} · {name}",
        key="your_data.step",
        on_change=go,
        required=True,
        label_visibility="collapsed",
    )
    try:
        with st.container(key=f"step-{draft.step}"):
            steps[draft.step](draft)
    except InputError as error:
        st.error(text.markdown(error))
        choices = {remedy.choice for remedy in error.remedies}
        for step in names:
            if step != draft.step and choices.intersection(_STEPS.get(step, ())):
                st.button(f"Go to {step}", on_click=go, args=(step,))
                return
    if draft.step != names[-1] and draft.inputs.survey is not None:
        following = names[names.index(draft.step) + 1]
        st.button(f"Next: {following}", type="primary", on_click=go, args=(following,))


def upload(
    draft: Draft,
    label: str,
    use: Callable[[Any], None],
    *,
    read: Callable[[str, bytes], Any] = open_table,
    endings: Sequence[str] = TABLE_ENDINGS,
    hint: str | None = None,
) -> None:
    """A place to drop a file, which is read and given to `use`."""
    if not uploads_allowed():
        st.caption(f"{label}: uploads are turned off on this server.")
        return
    key = draft.key(label)

    # A callback, so that the file is kept even if the visitor has already moved to another step.
    def receive() -> None:
        draft.refusals.pop(key, None)
        if file := st.session_state[key]:
            try:
                use(read(file.name, file.getvalue()))
                draft.edition += 1
            except InputError as error:
                draft.refusals[key] = str(error)

    st.file_uploader(label, list(endings), key=key, help=hint, on_change=receive)
    if key in draft.refusals and st.session_state[key]:
        st.error(text.markdown(draft.refusals[key]))


def attachment(draft: Draft, role: str, label: str, **options: Any) -> None:
    """The file that plays a role in `Inputs`, or a place to upload one."""
    if (file := getattr(draft.inputs, role)) is None:
        upload(draft, label, lambda opened: draft.attach(**{role: opened}), **options)
    else:
        show_file(file, lambda: draft.attach(**{role: None}), draft.key(role))


def show_file(file: Any, remove: Callable[[], None], key: str) -> None:
    size = ""
    if isinstance(file, Table):
        size = f": {text.count(file.rows, 'row')}, {text.count(len(file.columns), 'column')}"
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"**{text.markdown(file.name)}**{size}", width="stretch")
        st.button("Remove", key=f"{key}-remove", on_click=remove)


def choose_column(
    draft: Draft,
    label: str,
    table: Table,
    current: str | None,
    *,
    optional: str | None = None,
    hint: str | None = None,
) -> str | None:
    """Pick one of a table's columns, each shown with its question. `optional` names having none."""
    titles = {"": f"({optional})"} if optional else {}
    for column in table.columns:
        titles[column] = ": ".join(filter(None, (column, table.codebook(column).question[:100])))
    current = table.find(current or "") or ""
    chosen = st.selectbox(
        label,
        titles,
        list(titles).index(current) if current in titles else None,
        titles.__getitem__,
        key=draft.key("column", label),
        help=hint,
        placeholder="Choose a column, or type to search",
    )
    return chosen or None
