"""Writing a DuckDB table, for every peer that does."""

from pathlib import Path
from typing import Any

import duckdb

from job import TABLE, Job


class DuckdbWriter:
    def __init__(self, job: Job) -> None:
        self.connection = duckdb.connect(
            config={
                "threads": job.threads,
                "preserve_insertion_order": False,  # Lets the insert run in parallel.
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "allow_unsigned_extensions": True,  # conda-forge's httpfs is not signed.
            }
        )
        self.connection.execute("SET enable_progress_bar = false")

    def write_query(self, database: Path, query: str) -> int:
        execute = self.connection.execute
        execute(f"ATTACH '{database}' AS destination")
        execute(f"CREATE SCHEMA destination.{TABLE.partition('.')[0]}")
        rows = execute(f"CREATE TABLE destination.{TABLE} AS {query}").fetchall()[0][0]
        execute("CHECKPOINT destination")
        execute("DETACH destination")
        return int(rows)

    def write_arrow(self, database: Path, data: Any) -> int:
        self.connection.register("arrow_data", data)
        return self.write_query(database, "FROM arrow_data")
