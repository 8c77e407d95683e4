"""A room of visitors on one server: waits, errors, mixed-up results and memory.

python -m benchmarks.classroom [--visitors 30] [--seconds 300]

Each visitor speaks Streamlit's websocket protocol, as a student's own browser would, so that the
time measured is the server's and not that of thirty browsers on the same two cores. A wait runs
from a change of control to the end of the page. Every page is checked against the library.
"""

import argparse
import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from urllib.parse import urlencode

import numpy as np
import psutil
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

import mrp_core as mrp
from benchmarks.browsing import Server, serve
from mrp_ui import text

DATA = mrp.load_dataset("cces-2016")
CONTROLS = {
    "question": DATA.binary_questions,
    "variant": ["baseline", "paired", "region", "state_race", "recommended"],
    "predictors": list(DATA.predictors),
    "size": ["500", "1000", "2000"],
    "sample": [str(number) for number in range(1, 100)],
}
PAUSE_SECONDS = 10


@dataclass
class Page:
    settings: dict[str, str]
    wait: float = 0
    numbers: dict[str, str] = field(default_factory=dict)
    errors: int = 0


@asynccontextmanager
async def session(server: Server) -> AsyncIterator[ClientConnection]:
    address = server.address.replace("http", "ws") + "/_stcore/stream"
    async with connect(address, max_size=None, proxy=None) as connection:
        yield connection


async def ask(connection: ClientConnection, name: str, settings: dict[str, str]) -> Page:
    """Run a page with some settings, and read what it shows."""
    request = BackMsg()
    request.rerun_script.page_name = name
    request.rerun_script.query_string = urlencode(settings)
    page, start = Page(dict(settings)), time.perf_counter()
    await connection.send(request.SerializeToString())
    while True:
        message = ForwardMsg.FromString(await connection.recv(decode=False))
        element = message.delta.new_element
        if element.HasField("metric"):
            page.numbers[element.metric.label] = element.metric.body
        page.errors += element.HasField("exception") or element.alert.format == Alert.ERROR
        if message.HasField("script_finished"):
            page.wait = time.perf_counter() - start
            return page


async def student(server: Server, seed: int, changes: int, pause: float) -> list[Page]:
    choices = random.Random(seed)
    settings = {name: choices.choice(options) for name, options in CONTROLS.items()}
    due = time.monotonic() + choices.uniform(0, pause)
    pages = []
    async with session(server) as connection:
        for _ in range(changes):
            await asyncio.sleep(max(0, due - time.monotonic()))
            due += pause * choices.uniform(0.8, 1.2)
            control = choices.choice(list(CONTROLS))
            settings[control] = choices.choice(
                [option for option in CONTROLS[control] if option != settings[control]]
            )
            pages.append(await ask(connection, "explore", settings))
    return pages


async def room(server: Server, visitors: int, seconds: int, first_seed: int) -> list[Page]:
    changes = max(1, seconds // PAUSE_SECONDS)
    everyone = (student(server, first_seed + i, changes, PAUSE_SECONDS) for i in range(visitors))
    return [page for pages in await asyncio.gather(*everyone) for page in pages]


async def long_study(server: Server) -> None:
    """Keep a study running: every question, ten samples, and an expensive variant."""
    async with session(server) as connection:
        for sample in range(1, 1000):
            settings = {"variant": "quad", "size": "5000", "repeats": "10", "sample": str(sample)}
            await ask(connection, "accuracy", settings)


async def watch_memory(server: Server, readings: list[float]) -> None:
    process = psutil.Process(server.pid)
    while True:
        family = [process, *process.children(recursive=True)]
        readings.append(sum(member.memory_info().rss for member in family) / 1e6)
        await asyncio.sleep(1)


def is_own_result(page: Page) -> bool:
    settings = page.settings
    variant = f"{settings['variant']}+{settings['predictors']}"
    size, sample = int(settings["size"]), int(settings["sample"])
    metrics = mrp.run_trial(DATA, settings["question"], variant, size, sample).metrics
    expected = (text.points(metrics["mean_error"]), text.number(metrics["shrinkage"]))
    return (page.numbers.get("Mean error"), page.numbers.get("Shrinkage")) == expected


async def measure(server: Server, visitors: int, seconds: int) -> dict[str, list[Page]]:
    await student(server, 0, 10, 0)
    results = {"A lone visitor": await student(server, 1, max(20, seconds // 3), 0.2)}
    memory: list[float] = []
    watcher = asyncio.create_task(watch_memory(server, memory))
    results[f"{visitors} visitors"] = await room(server, visitors, seconds, 100)
    fifths = ", ".join(f"{max(part):.0f}" for part in np.array_split(memory, 5))
    study = asyncio.create_task(long_study(server))
    results["The same, beside a long study"] = await room(server, visitors, seconds // 5, 1000)
    study.cancel()
    watcher.cancel()
    print(f"Server memory in each fifth of the class: {fifths} MB; peak {max(memory):.0f} MB.\n")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=300)
    arguments = parser.parse_args()
    with serve() as server:
        results = asyncio.run(measure(server, arguments.visitors, arguments.seconds))
    lone = np.quantile([page.wait for page in results["A lone visitor"]], 0.95)
    print("| Who | Changes | Median wait | 95th percentile | Over lone | Errors | Wrong results |")
    print("|---|---|---|---|---|---|---|")
    for who, pages in results.items():
        middle, slow = np.quantile([page.wait for page in pages], [0.5, 0.95])
        errors = sum(page.errors for page in pages)
        wrong = sum(not is_own_result(page) for page in pages)
        waits = f"{1000 * middle:.0f} ms | {1000 * slow:.0f} ms | {slow / lone:.1f}×"
        print(f"| {who} | {len(pages)} | {waits} | {errors} | {wrong} |")


if __name__ == "__main__":
    main()
