"""DuckDB's own `read_csv` and `read_json`, over httpfs."""

import sys
from pathlib import Path

import duckdb

from contenders import Contender
from job import REGION, Job, nest


class Loader(Contender):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        server = job.server
        httpfs = next(Path(sys.prefix).glob("duckdb/extensions/*/*/httpfs.duckdb_extension"))
        self.writer.connection.execute(f"""
            LOAD '{httpfs}';
            SET ca_cert_file = '{server.ca_file}';
            SET enable_server_cert_verification = true;
            SET enable_external_file_cache = false; -- Each byte is read once.
            SET force_download_threshold = 1048576; -- One request for a small object.
            CREATE SECRET (
                TYPE s3, KEY_ID '{server.access_key_id}', SECRET '{server.secret_access_key}',
                REGION '{REGION}', ENDPOINT '{server.endpoint_url.removeprefix("https://")}', URL_STYLE 'path'
            )""")

    def version(self) -> str:
        return str(duckdb.__version__)

    def to_null(self) -> int:
        # Counting each column's values is the cheapest query that converts all of them.
        query = f"SELECT count(*), count(COLUMNS(*)) FROM {self._scan()}"
        return int(self.writer.connection.execute(query).fetchall()[0][0])

    def to_duckdb(self, database: Path) -> int:
        return self.writer.write_query(database, f"FROM {self._scan()}")

    def _scan(self) -> str:
        return self._scan_json() if self.job.source.is_json else self._scan_csv()

    def _scan_json(self) -> str:
        source = self.job.source
        columns = nest(source.columns, lambda column: column.type.value, _struct)
        leaves = ", ".join(
            f'"{column.parent}"."{column.key}" AS {column.name}' if column.parent else column.name
            for column in source.columns
        )
        return f"""(SELECT {leaves} FROM read_json('s3://{source.glob}', columns = {columns},
                                                   auto_detect = false, format = 'newline_delimited'))"""

    def _scan_csv(self) -> str:
        source = self.job.source
        columns = {column.name: column.type.value for column in source.columns}
        return f"""read_csv('s3://{source.glob}', columns = {columns}, auto_detect = false, header = true,
                            delim = ',', quote = '"', escape = '"')"""


def _struct(members: dict[str, str]) -> str:
    return "STRUCT(" + ", ".join(f'"{key}" {kind}' for key, kind in members.items()) + ")"
