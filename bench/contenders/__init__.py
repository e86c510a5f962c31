"""The loaders in the race. Each is a module here that defines `Loader`, a `Contender`."""

import importlib
from abc import ABC, abstractmethod
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from job import Job

if TYPE_CHECKING:
    from contenders.duckdb_writer import DuckdbWriter

OURS = "streamload"
PEERS = ("clickhouse", "pyarrow", "polars", "duckdb")
FLOOR = "floor"
NAMES = (OURS, *PEERS, FLOOR)


class Destination(Enum):
    NULL = "null"
    DUCKDB = "duckdb"


# These are not timed. The reason is shown in place of the figures.
UNSUPPORTED = {("clickhouse", Destination.DUCKDB): "ClickHouse has no DuckDB writer"}


class Contender(ABC):
    """Importing and constructing are start-up, and are not timed."""

    is_command = False  # If so, the child process is measured instead of this one.
    own_timing: tuple[float, float] | None = None  # CPU and wall seconds, if only part of a command counts.

    def __init__(self, job: Job) -> None:
        self.job = job

    @cached_property
    def writer(self) -> "DuckdbWriter":
        """Made on first use, to keep DuckDB out of the memory of a load that does not need it."""
        from contenders.duckdb_writer import DuckdbWriter

        return DuckdbWriter(self.job)

    def start_duckdb(self) -> None:
        """Do the start-up that only `to_duckdb` needs."""
        if not self.is_command:
            _ = self.writer

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def to_null(self) -> int:
        """Parse every value to its type, keep nothing, and return the number of rows."""

    @abstractmethod
    def to_duckdb(self, database: Path) -> int:
        """Read as `to_null` does, into a new database that is closed on return."""


def start(name: str, job: Job) -> Contender:
    """Import this contender alone, so that no other adds to its memory."""
    contender: Contender = importlib.import_module(f"{__name__}.{name}").Loader(job)
    return contender
