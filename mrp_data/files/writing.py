"""Files are written whole or not at all, and never over one that is in use."""

import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mrp_core.errors import InputError
from mrp_data.files.content import split_part

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def check_destination(path: str | Path, endings: Sequence[str]) -> None:
    """Refuse a file name that cannot be written, before any long work is done for it."""
    path = Path(path)
    if path.suffix.lower() not in endings:
        raise InputError(f"Cannot write {str(path)!r}: end its name with {', '.join(endings)}.")
    _check_writable(path)


def check_overwriting(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse to write over a file that the same command reads or writes."""
    taken = [Path(split_part(name)[0]) for name in inputs if name]
    for path in (Path(name) for name in outputs if name):
        for other in taken:
            exist = path.exists() and other.exists()
            if path.samefile(other) if exist else path.resolve() == other.resolve():
                raise InputError(
                    f"Cannot write {str(path)!r}: this command also uses that file, which would "
                    "be lost. Choose another name."
                )
        taken.append(path)


def _check_writable(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {str(path)!r}: there is no folder {str(path.parent)!r}.")
    if path.is_dir():
        raise InputError(f"Cannot write {str(path)!r}: it is a folder.")
    # Replacing a file needs only its folder's permission, and an administrator needs none.
    for place, what in ((path, "it"), (path.resolve().parent, "its folder")):
        if place.exists() and not (os.access(place, os.W_OK) and place.stat().st_mode & _WRITABLE):
            raise InputError(f"Cannot write {str(path)!r}: {what} is write-protected.")


def write_files(files: Mapping[Any, bytes]) -> None:
    """Write every file or none: each is complete, under another name, before any is replaced."""
    drafts: dict[Path, Path] = {}
    try:
        for name, content in files.items():
            _check_writable(Path(name))
            path = Path(name).resolve()  # a link keeps pointing at its file
            drafts[path] = draft = path.with_name(f".{uuid.uuid4().hex}.partial")
            draft.write_bytes(content)
            if path.exists():
                shutil.copymode(path, draft)
        for name in drafts:
            # Windows refuses to replace a file that is open in Excel: find that out first.
            if name.exists():
                name.open("ab").close()
        for name, draft in drafts.items():
            draft.replace(name)
    except OSError as error:
        raise InputError(f"Cannot write {str(name)!r}: {error.strerror}.") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
