"""Digests of whole tables that do not depend on the order of the rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import duckdb
import pyarrow as pa

from job import TABLE, Column

WHOLE_ROWS = "whole rows"


@dataclass(frozen=True)
class Digest:
    """Sums of hashes: one of whole rows, and one for each column, which shows where a fault is."""

    rows: int = 0
    sums: dict[str, int] = field(default_factory=dict)

    def __add__(self, other: Self) -> "Digest":
        return Digest(self.rows + other.rows, dict(Counter(self.sums) + Counter(other.sums)))


def digest_of_arrow(values: pa.Table, columns: Sequence[Column]) -> Digest:
    with duckdb.connect() as connection:
        return _digest(connection.from_arrow(values), columns)


def fault_in_count(rows: int, expected: Digest) -> str | None:
    return None if rows == expected.rows else f"{rows:,} rows instead of {expected.rows:,}"


def fault_in_database(database: Path, columns: Sequence[Column], expected: Digest) -> str | None:
    """Say how the loaded table differs from what was generated, if it does."""
    try:
        with duckdb.connect(database, read_only=True) as connection:
            table = connection.sql(f"FROM {TABLE}")
            described = zip(table.columns, table.types, strict=True)
            found = [f"{name} {kind}" for name, kind in described if not name.startswith("_")]
            if found != [f"{column.name} {column.type.value}" for column in columns]:
                return f"wrong columns: {', '.join(found)}"
            digest = _digest(table, columns)
    except duckdb.Error as error:
        return f"unreadable table: {error}"
    if digest == expected:
        return None
    different = [name for name, total in expected.sums.items() if digest.sums[name] != total]
    return fault_in_count(digest.rows, expected) or f"different values in {', '.join(different)}"


def _digest(table: duckdb.DuckDBPyRelation, columns: Sequence[Column]) -> Digest:
    hashed = {column.name: f'"{column.name}"' for column in columns}
    hashed[WHOLE_ROWS] = ", ".join(hashed.values())
    totals = ", ".join(f"sum(hash({arguments}))" for arguments in hashed.values())
    rows, *sums = table.aggregate(f"count(*), {totals}").fetchall()[0]
    return Digest(rows, dict(zip(hashed, sums, strict=True)))
