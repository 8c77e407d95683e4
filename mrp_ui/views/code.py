"""The Python behind a result."""

import json
from collections.abc import Sequence
from pprint import pformat

import streamlit as st

from mrp_analysis.recipe import Recipe


def show_code(*lines: str) -> None:
    with st.expander("Reproduce this in Python"):
        st.code("\n".join(["import mrp_core as mrp\n", *lines]), "python", wrap_lines=True)


def recipe_code(recipe: Recipe) -> str:
    choices = pformat(json.loads(recipe.to_json()), compact=True, sort_dicts=False)
    return f"choices = {choices}\nanalysis = mrp.run_recipe(mrp.Recipe(**choices))"


def group_lines(by: Sequence[str], answers: Sequence[str]) -> list[str]:
    """The lines that take an `analysis` to a table of groups."""
    return [f"table = analysis.table({list(by)}, answers={list(answers)})"]
