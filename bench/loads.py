"""The rows of the benchmark, and the target of each."""

from dataclasses import dataclass, field

import datasets
from contenders import Destination
from datasets import Dataset

PEAK_MIB_TO_NULL = 150


@dataclass(frozen=True)
class Load:
    name: str
    title: str
    dataset: Dataset
    destination: Destination
    target: float  # The best peer's CPU seconds over ours.
    peer_targets: dict[str, float] = field(default_factory=dict)  # The same, for one named peer.

    @property
    def peak_mib_target(self) -> float | None:
        return PEAK_MIB_TO_NULL if self.destination is Destination.NULL else None


LOADS = (
    Load("csv", "CSV to null://, many objects", datasets.MANY, Destination.NULL, 3),
    Load("csv-big", "CSV to null://, one big object", datasets.BIG, Destination.NULL, 3),
    Load("csv-quoted", "CSV to null://, long quoted text", datasets.QUOTED, Destination.NULL, 3),
    Load("gzip", "CSV.gz to null://", datasets.GZIP, Destination.NULL, 2.5),
    Load("tiny", "4 KB objects to null://", datasets.TINY, Destination.NULL, 5),
    Load("csv-duckdb", "CSV into DuckDB", datasets.MANY, Destination.DUCKDB, 1.6, {"duckdb": 2}),
    Load("gzip-duckdb", "CSV.gz into DuckDB", datasets.GZIP, Destination.DUCKDB, 1.6, {"duckdb": 2}),
)
