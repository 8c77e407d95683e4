"""How a built-in data set is described, converted once and cached."""

import io
import os
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal

import pandas as pd

from mrp_core.errors import InputError
from mrp_core.model.description import Progress
from mrp_core.paths import cache_folder
from mrp_data.builtin.downloads import Source, fetch, is_on_disk
from mrp_data.dataset import Dataset, SurveyQuestion
from mrp_data.files.writing import write_files

Files = Mapping[str, io.BytesIO]
Tables = dict[str, pd.DataFrame]
TABLE_NAMES = ("survey", "population", "areas")
# Raise this when a conversion changes, so that older cached tables are not read.
CONVERSION_VERSION = 2


def read_rda(file: BinaryIO) -> Any:
    """The one object in an R data file. One of a class that Python lacks is read as its parts."""
    import rdata

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor")
        (stored,) = rdata.read_rda(file, default_encoding="utf-8").values()
    return stored.rename(columns=str) if isinstance(stored, pd.DataFrame) else stored


@dataclass(frozen=True)
class Entry:
    """A built-in data set. `convert` turns its source files, by name, into its tables."""

    name: str
    title: str
    description: str
    kind: Literal["survey", "population", "areas"]
    convert: Callable[[Files], Tables]
    predictors: Mapping[str, str]
    sources: tuple[Source, ...] = ()
    questions: tuple[SurveyQuestion, ...] = ()
    survey_is_population: bool = False
    borrows: tuple[Entry, ...] = ()  # data sets whose files `convert` is also given
    notes: tuple[str, ...] = ()  # what must be said wherever its estimates are shown

    def __repr__(self) -> str:
        return f"{self.title}: {self.description}"

    def is_ready(self) -> bool:
        """Whether loading needs no network."""
        files = [(entry.name, file) for entry in (self, *self.borrows) for file in entry.sources]
        return self._is_converted() or all(is_on_disk(*file) for file in files)

    def load(self, progress: Progress | None = None) -> Dataset:
        tables = self._tables(progress or (lambda fraction, message: None))
        return Dataset(
            self.name,
            self.title,
            tables["survey"],
            tables["population"],
            tables["areas"],
            predictors=dict(self.predictors),
            questions={question.name: question for question in self.questions},
            survey_is_population=self.survey_is_population,
            notes=self.notes,
        )

    def _cached(self, table: str) -> Path:
        return cache_folder() / "datasets" / f"{self.name}-{table}-{CONVERSION_VERSION}.arrow"

    def _is_converted(self) -> bool:
        return all(os.access(self._cached(table), os.R_OK) for table in TABLE_NAMES)

    def _tables(self, progress: Progress) -> Tables:
        if not self.sources:
            return self.convert({})
        # A missing or damaged cache is made again; one that cannot be written only costs time.
        with suppress(OSError, ValueError):
            return {table: pd.read_feather(self._cached(table)) for table in TABLE_NAMES}
        files: dict[str, bytes] = {}
        for entry in (self, *self.borrows):
            files |= fetch(entry.name, entry.sources, lambda part, told: progress(0.9 * part, told))
        progress(0.9, f"Converting {self.name}")
        converted = self.convert({name: io.BytesIO(content) for name, content in files.items()})
        tables = {table: converted.get(table, pd.DataFrame()) for table in TABLE_NAMES}
        with suppress(OSError, InputError):
            self._cached("areas").parent.mkdir(parents=True, exist_ok=True)
            write_files({self._cached(name): _feather(table) for name, table in tables.items()})
        progress(1, f"Loaded {self.name}")
        return tables


def _feather(table: pd.DataFrame) -> bytes:
    table.to_feather(buffer := io.BytesIO())
    return buffer.getvalue()
