"""What a contender is asked to load. It imports no peer, so that a measured process starts small."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from minio import Minio

ROOT = Path(__file__).resolve().parent.parent
BUCKET = "bench"
REGION = "us-east-1"
TABLE = "raw.t"


class Type(Enum):
    """A column's type. The value is DuckDB's name for it."""

    BIGINT = "BIGINT"
    DOUBLE = "DOUBLE"
    TIMESTAMP = "TIMESTAMP"
    TEXT = "VARCHAR"


@dataclass(frozen=True)
class Column:
    name: str
    type: Type
    nullable: bool = False


@dataclass(frozen=True)
class Source:
    """The objects of one dataset, and all that an expert would tell a peer about them."""

    folder: str
    extension: str
    objects: int
    stored_bytes: int
    columns: tuple[Column, ...]
    quoted_line_breaks: bool

    @property
    def glob(self) -> str:
        return f"{BUCKET}/{self.folder}/*.{self.extension}"

    def uri(self, server: Minio) -> str:
        return f"s3://{self.glob}?endpoint_url={server.endpoint_url}"


@dataclass(frozen=True)
class Job:
    server: Minio
    source: Source
    threads: int
    scratch: Path  # Empty at the start, so nothing is cached from an earlier run.
    program: Path  # The streamload command.
