"""Kinds of answer: how each turns a linear predictor into the probabilities of its categories."""

from mrp_core.families.base import Family
from mrp_core.families.binary import Binary
from mrp_core.families.ordered import Ordered
from mrp_core.families.unordered import Unordered
from mrp_core.model.answers import Answers

__all__ = ["Binary", "Family", "Ordered", "Unordered", "family_of"]


def family_of(answers: Answers) -> Family:
    if answers.family == "binary":
        return Binary()
    return (Ordered if answers.family == "ordered" else Unordered)(len(answers.categories))
