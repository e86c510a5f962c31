"""Run the contenders of one load in turn, and check what they loaded."""

import hashlib
import statistics
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from check import fault_in_count, fault_in_database
from contenders import OURS, UNSUPPORTED, Destination
from datasets import Dataset, Prepared
from job import ROOT, Job
from loads import Load
from measure import LoadFailedError, Measurement, measure
from minio import Minio

CLEAN = f"{OURS}, clean"  # The entry for the load without its conflict.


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

    def run(self, load: Load, prepared: Mapping[Dataset, Prepared]) -> Result:
        data = prepared[load.dataset]
        lanes = {name: (name, data) for name in self.contenders if name in load.contenders}
        if load.clean and OURS in lanes:
            lanes[CLEAN] = OURS, prepared[load.clean]  # Timed again here, to take turns with the conflict.
        entries = {label: Entry(problem=UNSUPPORTED.get((label, load.destination))) for label in lanes}
        result = Result(load, data, entries)
        # Taking turns spreads the machine's changes of pace over all contenders.
        for turn in range(self.repeat):
            for label, entry in result.finishers().items():
                name, its_data = lanes[label]
                try:
                    entry.runs.append(self._take_turn(name, its_data, load.destination, is_first=turn == 0))
                except LoadFailedError as error:
                    entries[label] = Entry(problem=f"failed: {error}", fails_benchmark=name == OURS)
                except WrongResultError as error:
                    entries[label] = Entry(problem=f"WRONG RESULT: {error}", fails_benchmark=True)
        return result

    def _take_turn(self, name: str, data: Prepared, destination: Destination, is_first: bool) -> Measurement:
        # null:// leaves nothing to check, so the values come from an untimed load into DuckDB.
        check_apart = self.check and is_first and destination is Destination.NULL
        if check_apart and name == OURS:
            self._run_once(name, data, Destination.DUCKDB)  # Going first, it also warms the page cache.
        measurement = self._run_once(name, data, destination)
        if check_apart and name != OURS and not _proof(name, measurement.version, data).exists():
            self._run_once(name, data, Destination.DUCKDB)
        return measurement

    def _run_once(self, name: str, data: Prepared, destination: Destination) -> Measurement:
        # Not under /tmp, which may be in memory: a database is written to a real disk.
        with tempfile.TemporaryDirectory(prefix="bench-run-", dir=ROOT / "build") as folder:
            job = Job(self.server, data.source, self.threads, Path(folder), self.program)
            database = job.scratch / "loaded.duckdb" if destination is Destination.DUCKDB else None
            measurement = measure(name, job, database)
            if fault := fault_in_count(measurement.rows, data.digest):
                raise WrongResultError(fault)
            if database and self.check:
                _check_values(name, measurement.version, data, database)
        return measurement


def _check_values(name: str, version: str, data: Prepared, database: Path) -> None:
    """streamload changes without a new version, so only the others are trusted after one pass."""
    proof = None if name == OURS else _proof(name, version, data)
    if proof and proof.exists():
        return
    if fault := fault_in_database(database, data.source.columns, data.digest):
        raise WrongResultError(fault)
    if proof:
        proof.touch()


def _proof(name: str, version: str, data: Prepared) -> Path:
    """The file that exists once this version of a peer, set up as it is now, has read every value right."""
    modules = ("check", "job", "contenders/duckdb_writer", f"contenders/{name}")
    code = b"".join((ROOT / "bench" / f"{module}.py").read_bytes() for module in modules)
    return data.source.derived / f"checked-{name}-{hashlib.sha256(code + version.encode()).hexdigest()[:16]}"
