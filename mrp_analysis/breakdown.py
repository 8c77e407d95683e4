"""The terms that a model needs, to tell apart the groups of a breakdown."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from mrp_core.model.formula import parse_formula, quote
from mrp_data.files.table import find_name


def tells_apart(formula: str, variables: Sequence[str], cells: pd.DataFrame) -> bool:
    """Whether a formula has a variable, or a term that crosses just these several.

    An indicator in `cells` stands for its variable, as `female` does for sex.
    """
    parsed = parse_formula(formula)
    terms = [*parsed.fixed, *(term.groups for term in parsed.varying)]
    if len(variables) < 2:
        terms = [(), *((name,) for name in parsed.columns)]
    stands_for = {
        column: name
        for column, name in product(parsed.predictors, variables)
        if _is_indicator(column, name, cells)
    }
    return any({*variables} in ({*term}, {stands_for.get(c, c) for c in term}) for term in terms)


def _is_indicator(column: str, variable: str, cells: pd.DataFrame) -> bool:
    """A 0/1 column that is named after one of a variable's two levels, and not an area's share."""
    if column not in cells or variable not in cells:
        return False
    levels = list(map(str, getattr(cells[variable].dtype, "categories", ())))
    return len(levels) == 2 and bool(find_name(column, levels)) and cells[column].nunique() == 2


def with_breakdown(formula: str, variables: Sequence[str], cells: pd.DataFrame) -> str:
    """With an effect for each variable and for their crossing, where the formula has none."""
    for term in (*([name] for name in variables), variables):
        if not tells_apart(formula, term, cells):
            formula += f" + (1|{':'.join(map(quote, term))})"
    return formula
