"""Every Python example and `mrp` line of a console block runs, and every link leads somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import mrp_core as mrp
from mrp_ui.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(python|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, code in examples(page):
        if any(name in code for name in mrp.DATASETS if name != "cces-2016"):
            request.getfixturevalue("downloads")
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            continue
        commands = re.findall(r"^mrp (.*)", code.replace("\\\n", " "), re.M)
        assert commands
        for command in commands:
            assert main(shlex.split(command, comments=True)) == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}
