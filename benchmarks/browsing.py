"""Start the dashboard on loopback and drive it in a browser, for benchmarks and tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Playwright, Request

ROOT = Path(__file__).parents[1]
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    # Intercepting requests would turn off the cache, so outside hosts are cut off here.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# A page looks finished until a busy server answers, so its requests are watched too.
WATCH_REQUESTS = """(() => {
    const send = WebSocket.prototype.send;
    window.requests = {sent: 0, awaitedUntil: 0};
    WebSocket.prototype.send = function (message) {
        requests.sent += 1;
        requests.awaitedUntil = performance.now() + 20000;  // a few kinds get no answer
        this.addEventListener('message', () => { requests.awaitedUntil = 0; }, {once: true});
        send.call(this, message);
    };
})()"""
FINISHED = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    return performance.now() > requests.awaitedUntil
        && app?.dataset.testScriptState === 'notRunning'
        && document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
        && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
        && [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
            .every(chart => chart.querySelector('.trace, .hm'));
}"""
# By the page's own clock, so that a busy browser still sends its delayed change first.
STAYS_FINISHED = f"""async () => {{
    const sent = requests.sent;
    await new Promise(done => setTimeout(done, 250));
    return requests.sent === sent && ({FINISHED})();
}}"""


@dataclass(frozen=True)
class Server:
    address: str
    pid: int


def serve(
    script: Path = ROOT / "app.py", environment: Mapping[str, str] | None = None
) -> AbstractContextManager[Server]:
    """Run a Streamlit script with the project's settings."""
    command = [sys.executable, "-m", "streamlit", "run", str(script), "--server.headless=true"]
    return launch(
        lambda port: [*command, f"--server.port={port}"], cwd=ROOT, environment=environment
    )


@contextmanager
def launch(
    command_for_port: Callable[[int], list[str]],
    *,
    cwd: Path,
    environment: Mapping[str, str] | None = None,
) -> Iterator[Server]:
    """Run a server on a free port, and stop it afterwards."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        command_for_port(port),
        cwd=cwd,
        env={**os.environ, **(environment or {})},
        stdout=subprocess.DEVNULL,
    )
    try:
        deadline = time.monotonic() + 90
        while not _listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The Streamlit server did not start.")
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def chromium_path(playwright: Playwright) -> str | None:
    """The system's Chromium, or else the one that Playwright installs."""
    return shutil.which("chromium") or shutil.which(playwright.chromium.executable_path)


def launch_chromium(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(
        executable_path=chromium_path(playwright), args=QUIET_CHROMIUM
    )


def firefox_path() -> str | None:
    return shutil.which("firefox") or shutil.which("firefox-esr")


def launch_firefox(playwright: Playwright) -> Browser:
    """The system's Firefox, which Playwright drives by WebDriver BiDi."""
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=firefox_path(),
        firefox_user_prefs={"network.dns.disabled": True},
    )


class Visitor:
    """One person's browser. Requests to anywhere but loopback fail, and are recorded."""

    def __init__(
        self,
        browser: Browser,
        *,
        width: int = 1280,
        height: int = 720,
        theme: Literal["light", "dark"] = "light",
        touch: bool = False,
    ) -> None:
        context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme=theme, has_touch=touch
        )
        context.set_default_timeout(90_000)
        context.add_init_script(WATCH_REQUESTS)
        self.outside_requests: list[str] = []
        self.page = context.new_page()
        self.page.on("request", self._note)

    def open(self, address: str) -> Self:
        self.page.goto(address)
        return self.settle() if address.startswith("http") else self

    def settle(self) -> Self:
        """Wait until the script has finished and every figure is drawn, and that stays so."""
        while True:
            self.page.wait_for_function(FINISHED, polling=50)
            if self.page.evaluate(STAYS_FINISHED):
                return self

    def select(self, label: str, option: str) -> Self:
        """Choose from a select box."""
        self.page.get_by_role("combobox", name=label).click()
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option).first.click()
        return self.settle()

    def click(self, words: str) -> Self:
        """Click the button, tab or link that says exactly this."""
        self.page.get_by_text(words, exact=True).filter(visible=True).first.click()
        return self.settle()

    def go(self, title: str) -> Self:
        """Go to a page by the navigation, opening each of its menus until the link shows."""
        links = self.page.locator("a[data-testid*=Nav]").filter(visible=True)
        link = links.get_by_text(title, exact=True)
        for menu in self.page.get_by_test_id("stTopNavSection").filter(visible=True).all():
            if link.count():
                break
            menu.click()
            self.page.get_by_test_id("stTopNavPopover").last.wait_for()
            if not link.count():
                self.page.keyboard.press("Escape")
        link.first.click()
        return self.settle()

    def upload(self, label: str, path: Path) -> Self:
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label)
        with self.page.expect_response(lambda response: "/upload_file/" in response.url):
            uploader.locator("input").set_input_files(path)
        return self.settle()

    def download(self, words: str) -> Path:
        """Click a download button, and give the file."""
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=words).filter(visible=True).first.click()
        return download.value.path()

    def text(self) -> str:
        return self.page.get_by_test_id("stMain").inner_text()

    def numbers(self) -> dict[str, str]:
        """The headline numbers, by label."""
        labels = self.page.get_by_test_id("stMetricLabel").all_inner_texts()
        values = self.page.get_by_test_id("stMetricValue").all_inner_texts()
        return dict(zip(map(str.strip, labels), values, strict=True))

    def figures(self) -> list[list[dict[str, Any]]]:
        """The traces of each figure, as drawn."""
        return self.page.evaluate(
            """() => [...document.querySelectorAll('.js-plotly-plot')].map(plot =>
                plot._fullData.map(trace => ({name: trace.name, mode: trace.mode,
                    x: Array.from(trace.x ?? []), y: Array.from(trace.y ?? []),
                    hover: trace.hovertext, hatched: Boolean(trace.fillpattern?.shape),
                    areas: trace.meta?.areas})))"""
        )

    def areas_drawn(self) -> list[int]:
        """For each map, how many areas' label points lie inside a painted shape."""
        return self.page.evaluate(
            """() => [...document.querySelectorAll('.js-plotly-plot')]
                .filter(plot => plot.layout.meta?.startsWith('map')).map(plot => {
                    const {xaxis, yaxis} = plot._fullLayout;
                    const shapes = [...plot.querySelectorAll('.shape-group path')];
                    const hatched = [...plot.querySelectorAll('path.js-fill')];
                    const inside = (paths, x, y) =>
                        paths.some(path => path.isPointInFill(new DOMPoint(x, y)));
                    const {x, y} = plot._fullData.find(trace => trace.hoverinfo === 'text');
                    return Array.from(x, (_, i) => [xaxis.l2p(x[i]), yaxis.l2p(y[i])]).filter(
                        ([across, down]) => inside(hatched, across, down)
                            || inside(shapes, across + xaxis._offset, down + yaxis._offset)).length;
                })"""
        )

    def asks_before_leaving(self) -> bool:
        return self.page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    def problems(self) -> list[str]:
        return self.outside_requests + self.page.get_by_test_id("stException").all_inner_texts()

    def _note(self, request: Request) -> None:
        parts = urlsplit(request.url)
        if parts.scheme in {"http", "https"} and parts.hostname != "127.0.0.1":
            self.outside_requests.append(request.url)
