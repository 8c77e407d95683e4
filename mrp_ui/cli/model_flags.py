"""Flags such as `--spatial` shape the default model, which a saved recipe has written out."""

import argparse
from contextlib import suppress

from mrp_analysis.preparation.inputs import Inputs
from mrp_analysis.preparation.terms import default_terms, split_terms
from mrp_analysis.recipe import Recipe
from mrp_core.errors import InputError
from mrp_core.model.formula import parse_formula
from mrp_data.meaning.words import is_time

_FLAGS = ("spatial", "neighbours", "trend", "time", "unit", "past_vote")


def with_model_flags(
    recipe: Recipe, saved: Recipe, inputs: Inputs, flags: argparse.Namespace
) -> Recipe:
    """Have a saved default model worked out again. A written one must agree with the flags."""
    if all(getattr(flags, name) is None for name in _FLAGS):
        return recipe
    if flags.by is None and (by := recipe.by):
        if flags.trend is False:
            by = tuple(name for name in by if not (is_time(name) or name == recipe.time.column))
        elif (flags.trend or flags.time or flags.unit) and by == (recipe.area,):
            by = None
        recipe = recipe.changed(by=by)
    if not (terms := split_terms(recipe.formula or "")):
        return recipe
    with suppress(InputError):  # the saved choices may not fit the new files
        if inputs.survey and not flags.formula:
            usual = default_terms(inputs.survey, inputs.read_population(saved), saved)
            if set(usual) == set(terms):
                return recipe.changed(formula=None)
    written = parse_formula(f"`(answer)` ~ {' + '.join(terms)}")
    walks = [call for call in written.calls_of("walk") if call.labels or is_time(call.columns[0])]
    clashes = {
        "spatial(AREA)": flags.spatial not in (None, bool(written.spatial)),
        "walk(DATE)": not flags.time and flags.trend not in (None, bool(walks)),
        "walk(UNIT(DATE))": flags.unit and any(w.labels not in ((), (flags.unit,)) for w in walks),
    }
    if term := next((term for term, is_clash in clashes.items() if is_clash), None):
        raise InputError(
            f"The flags shape the default model, but this one is written out: {recipe.formula}. "
            f"Add, change or remove {term} in --formula."
        )
    return recipe
