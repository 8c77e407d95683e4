"""Install a wheel or a git URL into an empty environment, and use it as a stranger would.

    python -m scripts.check_install dist/NAME.whl [git+file:///CLONE] [--python python3.15]

A further source then takes the first one's place, and must give the very same files.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.browsing import ROOT, Visitor, launch, launch_chromium

DESCRIBE = """
from importlib.metadata import distribution, version
print(*(f"{name} {version(name)}" for name in ("pymc", "arviz", "streamlit")), sep=", ")
print(*{file.parts[0] for file in distribution("mrp-dashboard").files})
print(distribution("mrp-dashboard").locate_file(""))
"""
LIBRARY = """
import arviz, matplotlib, mrp_core as mrp
matplotlib.use("agg")
mrp.write_example(".")
analysis = mrp.run_recipe("recipe.json")
mrp.plot_map(analysis).to_json()
for ending in ("html", "xlsx", "zip"):
    mrp.write_report(analysis, f"report.{ending}")
analysis.fit.save("fit.mrp")
assert mrp.load_fit("fit.mrp").coefficients().equals(analysis.fit.coefficients())
draws = analysis.fit.to_arviz()
arviz.summary(draws), arviz.loo(draws), arviz.plot_trace(draws, var_names=["Intercept"])
"""


def require(holds: object, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


def check_commands(mrp: str, folder: Path, engines: list[str]) -> None:
    for engine in engines:
        flags = f"--dataset cces-2016 --question liberal --sample 500 --engine {engine} --out x.csv"
        subprocess.run([mrp, "fit", *flags.split()], cwd=folder, check=True)
        require(pd.read_csv(folder / "x.csv").estimate.count() == 50, f"mrp fit, {engine} engine")


def check_pages(mrp: str, folder: Path) -> None:
    settings = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    red, green, blue = bytes.fromhex(settings["theme"]["dark"]["backgroundColor"][1:])
    with (
        launch(lambda port: [mrp, "app", "--no-browser", f"--port={port}"], cwd=folder) as server,
        sync_playwright() as playwright,
    ):
        sockets = psutil.Process(server.pid).net_connections()
        listening = {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"}
        require(listening == {"127.0.0.1"}, "listens on this computer only")
        visitor = Visitor(launch_chromium(playwright), theme="dark").open(server.address)
        require(visitor.areas_drawn()[0] == 50, "opens on a map of 50 states")
        app = visitor.page.get_by_test_id("stApp")
        colour = app.evaluate("app => getComputedStyle(app).backgroundColor")
        require(colour == f"rgb({red}, {green}, {blue})", "has the checkout's theme")
        for script in sorted((ROOT / "pages").glob("*.py")):
            page = visitor.open(f"{server.address}/{script.stem}").page
            shown = page.locator("h1").count() and not visitor.problems()
            require(shown, f"serves /{script.stem}, with no exception or outside request")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--python", default=sys.executable)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.pop("PYTHONPATH", None)  # it would put a checkout before the installed package
        os.environ["MRP_CACHE_DIR"] = str(folder / "cache")
        if data := os.environ.get("MRP_DATA_DIR"):
            os.environ["MRP_DATA_DIR"] = str(Path(data).resolve())
        subprocess.run([arguments.python, "-m", "venv", folder / "venv"], check=True)
        programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        install, mrp = [str(programs / "pip"), "install", "--quiet"], str(programs / "mrp")
        subprocess.run([*install, arguments.sources[0]], check=True)

        command = [str(programs / "python"), "-c", DESCRIBE]
        versions, names, site = subprocess.check_output(command, cwd=folder, text=True).splitlines()
        print(versions)
        top = {name for name in names.split() if name != ".." and "dist-info" not in name}
        packages = {"mrp_core", "mrp_data", "mrp_analysis", "mrp_ui"}
        require(top == packages, "adds only the project's four packages")

        def installed_files() -> dict[Path, float]:
            paths = (path for name in packages for path in Path(site, name).rglob("*"))
            return {path: path.stat().st_mtime for path in paths}

        def contents() -> dict[Path, bytes]:
            files = (path for path in installed_files() if path.is_file())
            return {path: path.read_bytes() for path in files if path.suffix != ".pyc"}

        before, first = installed_files(), contents()
        has_nutpie = Path(site, "nutpie").exists()
        check_commands(mrp, folder, ["fast", "pymc"] if has_nutpie else ["fast"])
        library = subprocess.run([programs / "python", "-c", LIBRARY], cwd=folder)
        require(not library.returncode, "plots, reports, saves a fit and hands it to ArviZ")
        check_pages(mrp, folder)
        require(installed_files() == before, "writes nothing inside the package")
        for source in arguments.sources[1:]:
            subprocess.run([*install, "--force-reinstall", "--no-deps", source], check=True)
            require(contents() == first, f"{source} gives the same files")
            check_commands(mrp, folder, ["fast"])


if __name__ == "__main__":
    main()
