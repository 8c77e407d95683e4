"""Fetch a published file once, and check it against its SHA-256."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from mrp_core.errors import InputError
from mrp_core.model.description import Progress
from mrp_core.paths import cache_folder


@dataclass(frozen=True)
class Source:
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def _supplied(dataset: str, source: Source) -> Path | None:
    folder = os.environ.get("MRP_DATA_DIR")
    path = Path(folder, dataset, source.name) if folder else None
    return path if path and path.is_file() else None


def _download_folder(dataset: str) -> Path:
    return cache_folder() / "downloads" / dataset


def is_on_disk(dataset: str, source: Source) -> bool:
    return bool(_supplied(dataset, source)) or (_download_folder(dataset) / source.name).is_file()


def fetch(dataset: str, source: Source, progress: Progress) -> Path:
    """The checked file: from `MRP_DATA_DIR`, else from the cache, else from the network."""
    supplied = _supplied(dataset, source)
    if supplied is None:
        return _download(dataset, source, progress)
    if hashlib.sha256(supplied.read_bytes()).hexdigest() != source.sha256:
        raise InputError(
            f"{supplied} differs from the published file: replace it with {source.url}, "
            "or remove it to have it downloaded."
        )
    return supplied


def _download(dataset: str, source: Source, progress: Progress) -> Path:
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    bar = _ProgressBar(progress, f"Downloading {source.name}")
    folder = _download_folder(dataset)
    try:
        path = pooch.retrieve(
            source.url,
            known_hash=source.sha256,
            fname=source.name,
            path=folder,
            downloader=pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 15, timeout=15),
        )
    except requests.exceptions.ChunkedEncodingError as error:
        raise InputError(f"The download of {source.name} was cut off: try again.") from error
    except requests.RequestException as error:
        raise InputError(
            f"Could not download {dataset}: connect to the internet and try again, or set "
            f"MRP_DATA_DIR to a folder that holds {dataset}/{source.name}."
        ) from error
    except ValueError as error:
        raise InputError(
            f"The download of {source.name} did not match its checksum and was discarded: "
            "try again."
        ) from error
    except OSError as error:
        raise InputError(
            f"Could not save {source.name} in {folder}: set MRP_CACHE_DIR to a writable folder."
        ) from error
    return Path(path)


@dataclass
class _ProgressBar:
    """The part of tqdm's interface that pooch calls."""

    progress: Progress
    message: str
    total: int = 0
    received: int = 0

    def update(self, size: int) -> None:
        self.received += size
        self.progress(min(self.received / self.total, 1) if self.total else 0, self.message)

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        self.progress(1, self.message)
