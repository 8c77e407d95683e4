"""Imports run one way: pages -> mrp_ui -> mrp_core, and within the core, towards the model."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
OUTSIDE = ("pages", "tests", "benchmarks", "scripts")
APPLICATIONS = ("mrp_core.study", "mrp_core.fitting")
FORBIDDEN = {
    "mrp_core": ("mrp_data", "mrp_analysis", "mrp_ui", "streamlit", "plotly", *OUTSIDE),
    "mrp_core/model": ("mrp_core.engines", "mrp_core.estimates", "mrp_core.checks", *APPLICATIONS),
    "mrp_core/engines": ("mrp_core.estimates", "mrp_core.checks", *APPLICATIONS),
    "mrp_core/estimates": ("mrp_core.engines", "mrp_core.checks", *APPLICATIONS),
    "mrp_ui": OUTSIDE,
    "mrp_ui/figures": ("streamlit",),
    "pages": OUTSIDE,
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_direction_of_imports(folder):
    files = list((ROOT / folder).rglob("*.py"))
    banned = tuple(f"{name}." for name in FORBIDDEN[folder])
    assert files
    assert not [
        (f.name, name) for f in files for name in imported(f) if f"{name}.".startswith(banned)
    ]
