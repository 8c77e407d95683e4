"""One workbook and one GeoPackage, whose names need mending, on the page and the command line."""

import io
import json
from pathlib import Path

import geopandas
import pandas as pd
import pytest
from shapely import box
from streamlit.testing.v1 import AppTest

import mrp_core as mrp
from mrp_ui.cli import main

RECIPE = mrp.Recipe(
    files={"survey": "book.xlsx#Poll", "population": "book.xlsx#Census"},
    formula="vote ~ (1|district)",
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as book:
        poll = pd.DataFrame({"district": ["Nord", "Sud"] * 40, "vote": [1, 0, 1, 1] * 20})
        poll.to_excel(book, sheet_name="Poll", index=False)
        census = pd.DataFrame({"district": ["Nord", "Sud"], "n": [700, 300]})
        census.to_excel(book, sheet_name="Census", index=False)
    (tmp_path / "book.xlsx").write_bytes(buffer.getvalue())
    layers = {"country": ["Land"], "districts": ["South", "North"]}
    for layer, names in layers.items():
        squares = [box(5, 50 + row, 6, 51 + row) for row in range(len(names))]
        frame = geopandas.GeoDataFrame({"name": names}, geometry=squares, crs=4326)
        frame.to_file(tmp_path / "map.gpkg", layer=layer)
    (tmp_path / "recipe.json").write_text(RECIPE.to_json())
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_command_writes_its_report_with_or_without_a_map(folder):
    command = ["fit", "--recipe=recipe.json", "--outlines=map.gpkg#districts", "--out=report.html"]
    assert main(command) == 0
    assert "There is no map" in (folder / "report.html").read_text("utf-8")
    names = ["--outline-name", "Nord=North", "--outline-name", "Sud=South"]
    assert main([*command, *names, "--save-recipe", "saved.json"]) == 0
    assert "There is no map" not in (folder / "report.html").read_text("utf-8")
    assert json.loads((folder / "saved.json").read_text())["files"]["survey"] == "book.xlsx#Poll"
    analysis = mrp.run_recipe("saved.json")
    assert analysis.table()["population"].tolist() == [700, 300]
    drawn = analysis.outlines.outlines.areas
    assert drawn["Nord"].centre[1] > drawn["Sud"].centre[1]


def test_the_page_lets_the_visitor_match_the_names(folder):
    app = AppTest.from_file(Path(__file__).parents[2] / "app.py", default_timeout=120)
    app.switch_page("pages/your_data.py").run()

    def find(kind, label):
        return next(widget for widget in app.get(kind) if widget.label.startswith(label))

    for step, label, name in (
        ("Survey", "Saved recipe", "recipe.json"),
        ("Survey", "Survey file", "book.xlsx"),
        ("Population", "Table of cells", "book.xlsx"),
        ("Results", "Outlines", "map.gpkg"),
    ):
        app.session_state["your_data.draft"].step = step
        app.run()
        find("file_uploader", label).set_value((name, (folder / name).read_bytes(), "")).run()
    assert "There is no map" in app.warning[0].value and not app.error
    find("selectbox", "Nord").set_value("North")
    find("selectbox", "Sud").set_value("South")
    find("button", "Use these outlines").click().run()
    assert not app.exception and not any("map" in warning.value for warning in app.warning)
    recipe = app.session_state["your_data.draft"].recipe
    assert recipe.outline_names == {"Nord": "North", "Sud": "South"}
