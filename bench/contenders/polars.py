"""Polars' lazy CSV scan, on its streaming engine."""

import importlib
from pathlib import Path

import polars as pl

from contenders import Contender
from job import REGION, Type

TYPES = {
    Type.BIGINT: pl.Int64(),
    Type.DOUBLE: pl.Float64(),
    Type.TIMESTAMP: pl.String(),  # Converted with an explicit format, which is quicker than the reader.
    Type.TEXT: pl.String(),
}


class Loader(Contender):
    def version(self) -> str:
        return str(pl.__version__)

    def to_null(self) -> int:
        return sum(frame.height for frame in self._scan().collect_batches(maintain_order=False))

    def start_duckdb(self) -> None:
        super().start_duckdb()
        importlib.import_module("pyarrow.dataset")  # DuckDB would import it during the load.

    def to_duckdb(self, database: Path) -> int:
        return self.writer.write_arrow(database, self._scan().collect_batches(maintain_order=False))

    def _scan(self) -> pl.LazyFrame:
        source, server = self.job.source, self.job.server
        scan = pl.scan_csv(
            f"s3://{source.glob}",
            schema={column.name: TYPES[column.type] for column in source.columns},
            credential_provider=None,
            storage_options={
                "aws_access_key_id": server.access_key_id,
                "aws_secret_access_key": server.secret_access_key,
                "aws_region": REGION,
                "aws_endpoint_url": server.endpoint_url,
            },
        )
        timestamps = pl.col([column.name for column in source.columns if column.type is Type.TIMESTAMP])
        return scan.with_columns(timestamps.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", cache=False))
