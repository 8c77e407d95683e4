"""Fetch a data set's published files once, and check each against its SHA-256."""

import hashlib
import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mrp_core.errors import InputError
from mrp_core.model.description import Progress
from mrp_core.paths import cache_folder

_SILENT_SECONDS = 15  # how long a server may say nothing
_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Source:
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


def sources_in(folder: str, hashes: Mapping[str, str]) -> tuple[Source, ...]:
    """Files at one address, from each one's name and SHA-256."""
    return tuple(Source(f"{folder}/{name}", sha256) for name, sha256 in hashes.items())


class DownloadError(InputError):
    """A data set could not be fetched. `sources` has all of its files, to fetch by other means."""

    def __init__(self, dataset: str, sources: Sequence[Source], cause: str) -> None:
        self.sources = sources
        self.advice = (
            f"Could not download {dataset}: {cause}. Try again, or put its files in a folder named "
            f"{dataset} and set MRP_DATA_DIR to the folder above that:"
        )
        super().__init__(" ".join([self.advice, *(source.url for source in sources)]))


class _Failure(Exception):
    """Why one file did not arrive."""


def is_on_disk(dataset: str, source: Source) -> bool:
    return bool(_supplied(dataset, source)) or os.access(_cached(dataset, source), os.R_OK)


def fetch(dataset: str, sources: Sequence[Source], progress: Progress) -> dict[str, bytes]:
    """The checked files by name: from `MRP_DATA_DIR`, else the cache, else the network."""

    def report(done: int, fraction: float, message: str) -> None:
        progress((done + fraction) / len(sources), message)

    try:
        return {
            source.name: _content(dataset, source, partial(report, done))
            for done, source in enumerate(sources)
        }
    except _Failure as failure:
        raise DownloadError(dataset, sources, str(failure)) from failure


def _supplied(dataset: str, source: Source) -> Path | None:
    folder = os.environ.get("MRP_DATA_DIR")
    path = Path(folder, dataset, source.name) if folder else None
    return path if path and path.is_file() else None


def _cached(dataset: str, source: Source) -> Path:
    return cache_folder() / "downloads" / dataset / source.name


def _content(dataset: str, source: Source, progress: Progress) -> bytes:
    if supplied := _supplied(dataset, source):
        if not source.matches(content := supplied.read_bytes()):
            raise InputError(
                f"{supplied} differs from the published file: replace it with {source.url}, "
                "or remove it to have it downloaded."
            )
        return content
    # A cache that is damaged, or cannot be written, only costs a download.
    cached = _cached(dataset, source)
    with suppress(OSError):
        if source.matches(content := cached.read_bytes()):
            return content
    if not source.matches(content := _download(source, progress)):
        raise _Failure(f"{source.name} did not match its checksum")
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_bytes(content)
    return content


def _download(source: Source, progress: Progress) -> bytes:
    """Receive in a thread, so that `progress` can cancel, by raising, while a server is silent."""
    import requests

    received: Future[bytes] = Future()
    abandoned = threading.Event()
    fraction = 0.0

    def receive() -> None:
        nonlocal fraction
        content = bytearray()
        try:
            with requests.get(source.url, stream=True, timeout=_SILENT_SECONDS) as response:
                if not response.ok:
                    raise _Failure(f"the server answered {response.status_code} for {source.name}")
                size = int(response.headers.get("Content-Length", 0))
                for chunk in response.iter_content(2**15):
                    if abandoned.is_set():
                        return
                    content += chunk
                    fraction = min(response.raw.tell() / size, 1) if size else 0
            received.set_result(bytes(content))
        except Exception as error:
            received.set_exception(error)

    progress(0.0, f"Downloading {source.name}")
    threading.Thread(target=receive, daemon=True).start()
    try:
        while not wait([received], _REPORT_SECONDS).done:
            progress(fraction, f"Downloading {source.name}")
    finally:
        abandoned.set()
    try:
        return received.result()
    except requests.exceptions.ChunkedEncodingError as error:
        raise _Failure(f"{source.name} was cut off") from error
    except requests.RequestException as error:
        raise _Failure("there is no connection to the server, or it does not answer") from error
