"""Imports run one way: down the packages, and with no cycle among the parts of any folder."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["pages", "mrp_ui", "mrp_analysis", "mrp_data", "mrp_core"]
OUTSIDE = ("tests", "benchmarks", "scripts")
FORBIDDEN = {
    **{name: (*LAYERS[:at], *OUTSIDE) for at, name in enumerate(LAYERS[:2])},
    **{
        name: (*LAYERS[:at], *OUTSIDE, "streamlit", "plotly")
        for at, name in enumerate(LAYERS)
        if at > 1
    },
    "mrp_core/families": ("mrp_core.model",),
    "mrp_core/model": ("mrp_core.engines", "mrp_core.estimates"),
    "mrp_core/engines": ("mrp_core.estimates",),
    "mrp_core/estimates": ("mrp_core.engines",),
    "mrp_ui/figures": ("streamlit",),
    "mrp_ui/report": ("streamlit",),
}
FOLDERS = [path.parent for name in LAYERS for path in sorted((ROOT / name).rglob("__init__.py"))]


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


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_the_parts_of_a_folder_import_each_other_in_no_cycle(folder):
    prefix, uses = ".".join(folder.relative_to(ROOT).parts) + ".", {}
    for file in folder.rglob("*.py"):
        part = file.relative_to(folder).parts[0].removesuffix(".py")
        inside = (name.removeprefix(prefix) for name in imported(file) if name.startswith(prefix))
        uses.setdefault(part, set()).update({name.split(".")[0] for name in inside} - {part})
    assert set(uses) <= set(TopologicalSorter(uses).static_order())
