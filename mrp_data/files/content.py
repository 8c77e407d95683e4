"""A file's bytes, whatever its format: its parts, its packing, its text, and its damage."""

import gzip
import io
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from mrp_core.errors import InputError, listed
from mrp_data.files.limits import LIMITS, check_limit
from mrp_data.files.table import find_name

_WITH_PART = re.compile(r"(.*?\.(?:xls\w?|ods|zip|gpkg))#(.+)", re.IGNORECASE)


def split_part(name: str | Path) -> tuple[str, str | None]:
    """The file and the sheet, layer or member in a name such as `book.xlsx#Population`."""
    found = _WITH_PART.fullmatch(str(name))
    return (found[1], found[2]) if found else (str(name), None)


def find_part(file: str, part: str, parts: Collection[str]) -> str:
    if (found := find_name(part, parts)) is None:
        raise InputError(f"{file} has no {part!r}; it has {listed(parts, 12)}.")
    return found


def text_encoding(content: bytes, among: Collection[str] | None = None) -> str:
    import chardet

    found = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.ALL if among else chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(content) + 1,
        include_encodings=among,
        prefer_superset=False,
        compat_names=False,
    )
    if found["encoding"] is None:
        raise ValueError("it is not text")
    return found["encoding"]


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Each format's library has its own errors for a damaged file: give them all as one line."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:150].rstrip(".")
        raise InputError(f"{name} is damaged, or is not what its name says: {cause}.") from error


def open_zip(name: str, content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    unpacked = sum(member.file_size for member in archive.infolist())
    check_limit(name, unpacked / 1e6, "megabytes unpacked")
    return archive


def zip_members(archive: zipfile.ZipFile, endings: Collection[str]) -> dict[str, str]:
    """The paths of the members with these endings, by names that hold no folder."""
    paths = [PurePosixPath(path) for path in archive.namelist()]
    paths = [p for p in paths if p.suffix.lower() in endings and not p.name.startswith("._")]
    are_distinct = len({path.name for path in paths}) == len(paths)
    return {path.name if are_distinct else "-".join(path.parts): str(path) for path in paths}


def gunzip(name: str, content: bytes) -> bytes:
    # Counted before it is kept, since the size that a gzip file states need not be true.
    with gzip.open(io.BytesIO(content)) as stream:
        size = stream.seek(LIMITS["megabytes unpacked"] * 10**6 + 1)
    check_limit(name, size / 1e6, "megabytes unpacked")
    return gzip.decompress(content)
