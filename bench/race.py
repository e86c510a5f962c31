"""Run the contenders of one load in turn, and check what they loaded."""

import statistics
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from check import fault_in_count, fault_in_database
from contenders import OURS, UNSUPPORTED, Destination
from datasets import Prepared
from job import ROOT, Job
from loads import Load
from measure import LoadFailedError, Measurement, measure
from minio import Minio


class WrongResultError(Exception):
    """The contender loaded other rows than were generated."""


@dataclass
class Entry:
    """How one contender did on one load."""

    runs: list[Measurement] = field(default_factory=list)
    problem: str | None = None  # Why it has no figures.
    fails_benchmark: bool = False

    def median(self, figure: Callable[[Measurement], float]) -> float:
        return statistics.median(map(figure, self.runs))

    @property
    def cpu_seconds(self) -> float:
        return self.median(lambda run: run.cpu_seconds)

    @property
    def wall_seconds(self) -> float:
        return self.median(lambda run: run.wall_seconds)

    @property
    def peak_mib(self) -> float:
        return self.median(lambda run: run.peak_mib)


@dataclass(frozen=True)
class Result:
    load: Load
    data: Prepared
    entries: dict[str, Entry]

    def finishers(self) -> dict[str, Entry]:
        return {name: entry for name, entry in self.entries.items() if entry.problem is None}


@dataclass(frozen=True)
class Race:
    server: Minio
    contenders: Sequence[str]
    program: Path
    threads: int
    repeat: int
    check: bool

    def run(self, load: Load, data: Prepared) -> Result:
        entries = {name: Entry(problem=UNSUPPORTED.get((name, load.destination))) for name in self.contenders}
        result = Result(load, data, entries)
        # Taking turns spreads the machine's changes of pace over all contenders.
        for turn in range(self.repeat):
            for name, entry in result.finishers().items():
                try:
                    if turn == 0 and self.check and load.destination is Destination.NULL:
                        self._run_once(name, data, Destination.DUCKDB)  # null:// leaves nothing to check.
                    entry.runs.append(self._run_once(name, data, load.destination))
                except LoadFailedError as error:
                    entries[name] = Entry(problem=f"failed: {error}", fails_benchmark=name == OURS)
                except WrongResultError as error:
                    entries[name] = Entry(problem=f"WRONG RESULT: {error}", fails_benchmark=True)
        return result

    def _run_once(self, name: str, data: Prepared, destination: Destination) -> Measurement:
        # Not under /tmp, which may be in memory: a database is written to a real disk.
        with tempfile.TemporaryDirectory(prefix="bench-run-", dir=ROOT / "build") as folder:
            job = Job(self.server, data.source, self.threads, Path(folder), self.program)
            database = job.scratch / "loaded.duckdb" if destination is Destination.DUCKDB else None
            measurement = measure(name, job, database)
            fault = fault_in_count(measurement.rows, data.digest)
            if database and self.check and not fault:
                fault = fault_in_database(database, data.source.columns, data.digest)
        if fault:
            raise WrongResultError(fault)
        return measurement
