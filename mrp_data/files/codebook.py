"""What a file says of one column. The code is the value, and its label only describes it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mrp_data.files.labels import is_blank, is_no_answer, label_key, tidy


@dataclass(frozen=True)
class Codebook:
    question: str = ""
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    missing_ranges: tuple[tuple[Any, Any], ...] = ()

    def is_missing(self, code: Any) -> bool:
        if isinstance(code, str):
            return (code, code) in self.missing_ranges
        return any(not isinstance(lo, str) and lo <= code <= hi for lo, hi in self.missing_ranges)

    def are_missing(self, codes: Collection[Any]) -> np.ndarray:
        if not self.missing_ranges:
            return np.zeros(len(codes), bool)
        return np.array([self.is_missing(code) for code in codes], bool)

    def texts(self, codes: Collection[Any]) -> list[str]:
        """What to call each code: its label, with the code too if others share the label."""
        if not self.value_labels:
            return list(map(tidy, codes))
        labels = {code: self._label(code) for code in [*self.value_labels, *codes]}
        uses = Counter(label_key(labels[code]) for code in labels if not self.is_missing(code))

        def text(code: Any) -> str:
            label = labels[code]
            if label == tidy(code) or is_no_answer(label):
                return label
            if self.is_missing(code):
                return f"{label} (missing)" if uses[label_key(label)] else label
            return f"{label} ({tidy(code)})" if uses[label_key(label)] > 1 else label

        return list(map(text, codes))

    def _label(self, code: Any) -> str:
        """The middle points of a scale often have no label, or only a dash."""
        label = tidy(self.value_labels.get(code, ""))
        return tidy(code) if is_blank(label) and not any(map(str.isalnum, label)) else label
