"""Time each step of a user's own survey, at 60,000 rows x 700 columns and at ten times the rows.

python -m benchmarks.own_data [--rows 60000] [--columns 700] [--formats csv,sav,parquet] [--page]
"""

import argparse
import io
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.analysis import analyse
from mrp_analysis.example import RECIPE, example_files
from mrp_analysis.preparation.inputs import Inputs
from mrp_analysis.preparation.prepare import prepare
from mrp_analysis.preparation.question import settle
from mrp_data.files.reading import open_table
from mrp_ui.report.deliver import result_bytes

SMALL = 3_000


class Clock(dict[str, float]):
    def time(self, step: str, work: Callable[..., Any], *arguments: Any) -> Any:
        start = time.perf_counter()
        result = work(*arguments)
        self[step] = time.perf_counter() - start
        return result


def write_survey(path: Path, rows: int, columns: int) -> None:
    """The example's respondents, drawn again and again, beside many unused five-point questions."""
    random = np.random.default_rng(1)
    poll = pd.read_csv(io.BytesIO(example_files()["poll.csv"]))
    poll = poll.iloc[random.integers(len(poll), size=rows)].reset_index(drop=True)
    poll["weight"] *= random.uniform(0.9, 1.1, rows)
    unused = random.integers(1, 6, (rows, columns - poll.shape[1]), dtype=np.int8)
    survey = pd.concat([poll, pd.DataFrame(unused).add_prefix("q")], axis=1)
    if path.suffix == ".sav":
        import pyreadstat

        pyreadstat.write_sav(survey, path, row_compress=True)
    elif path.suffix == ".parquet":
        survey.to_parquet(path)
    else:
        import pyarrow
        from pyarrow import csv

        csv.write_csv(pyarrow.Table.from_pandas(survey), path)


def library_steps(path: Path) -> Clock:
    cells, states, margins = (
        open_table(name, example_files()[name])
        for name in ("population.csv", "states.csv", "margins.csv")
    )
    clock = Clock()
    survey = clock.time("open", open_table, path.name, path.read_bytes())
    clock.time("question", settle, survey, RECIPE.question)
    inputs = Inputs(survey, cells, areas=(states,))
    population = clock.time("population", inputs.read_population, RECIPE)
    clock.time("match", lambda: prepare(survey, population, RECIPE).balance())
    with_party = Inputs(survey, cells, (margins,)).read_population(RECIPE)
    clock.time("match and rake", prepare, survey, with_party, RECIPE)
    analysis = clock.time("fit", analyse, inputs, RECIPE)
    clock.time("table", analysis.table)
    clock.time("report", result_bytes, analysis, ".html")
    return clock


def page_steps(paths: list[Path], folder: Path) -> list[Clock]:
    """The same job in Chromium. Each time includes the 0.35 s that a page must stay still."""
    from playwright.sync_api import sync_playwright

    from benchmarks.browsing import Visitor, launch_chromium, serve

    (folder / "population.csv").write_bytes(example_files()["population.csv"])
    clocks = []
    with serve() as server, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for path in paths:
            visitor, clock = Visitor(browser).open(f"{server.address}/your_data"), Clock()
            clock.time("upload", visitor.upload, "Survey file", path)
            clock.time("to Question", visitor.click, "Next: Question")
            clock.time("choose it", visitor.select, "Question", "voted")
            clock.time("to Population", visitor.click, "Next: Population")
            clock.time("upload cells", visitor.upload, "Table of cells", folder / "population.csv")
            for step in ("Match", "Model", "Results"):
                clock.time(f"to {step}", visitor.click, f"Next: {step}")
            clocks.append(clock)
            visitor.page.context.close()
    return clocks


def show(title: str, clocks: dict[int, Clock]) -> None:
    table = pd.DataFrame({f"{rows:,} rows": clock for rows, clock in clocks.items()})
    table.loc["all"] = table.sum()
    table["ratio"] = table.iloc[:, -1] / table.iloc[:, -2]
    print(f"\n{title}, seconds\n{table.round(2)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=60_000)
    parser.add_argument("--columns", type=int, default=700)
    parser.add_argument("--formats", default="csv,sav,parquet")
    parser.add_argument("--page", action="store_true", help="time the page, not the library")
    options = parser.parse_args()
    sizes = [SMALL, options.rows] + ([] if options.page else [10 * options.rows])
    for ending in options.formats.split(","):
        with tempfile.TemporaryDirectory() as name:
            paths = [Path(name, f"survey-{rows}.{ending}") for rows in sizes]
            for path, rows in zip(paths, sizes, strict=True):
                write_survey(path, rows, options.columns)
            warm_up = [paths[0], *paths]
            clocks = (
                page_steps(warm_up, Path(name))
                if options.page
                else list(map(library_steps, warm_up))
            )
        show(f"{ending}, {options.columns} columns", dict(zip(sizes, clocks[1:], strict=True)))


if __name__ == "__main__":
    main()
