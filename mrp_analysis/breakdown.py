"""The terms that a model needs, to tell apart the groups of a breakdown."""

from collections.abc import Sequence
from functools import lru_cache

from mrp_core.model.formula import parse_formula, quote

# The 1988 model has two of its variables as numbers.
_STANDS_FOR = {"female": "sex", "black": "race"}


@lru_cache(maxsize=4096)
def tells_apart(formula: str, *variables: str) -> bool:
    """Whether a formula has a variable, or a term that crosses just these several."""
    parsed = parse_formula(formula)
    terms = [*parsed.fixed, *(term.groups for term in parsed.varying)]
    if len(variables) < 2:
        terms = [(), *((name,) for name in parsed.columns)]
    wanted = set(variables)
    return any(wanted in ({*term}, {_STANDS_FOR.get(c, c) for c in term}) for term in terms)


def with_breakdown(formula: str, variables: Sequence[str]) -> str:
    """With an effect for each variable and for their crossing, where the formula has none."""
    for term in (*([name] for name in variables), variables):
        if not tells_apart(formula, *term):
            formula += f" + (1|{':'.join(map(quote, term))})"
    return formula
