"""The streamload command. Unlike the peers it is told no schema, and pays for its own start-up."""

import json
import subprocess
from pathlib import Path

from contenders import Contender
from job import TABLE


class Loader(Contender):
    is_command = True

    def version(self) -> str:
        result = subprocess.run([self.job.program, "--version"], capture_output=True, text=True, check=False)
        return result.stdout.strip().removeprefix("streamload ") or "unknown"

    def to_null(self) -> int:
        return self._ingest("--dest-uri", "null://")

    def to_duckdb(self, database: Path) -> int:
        return self._ingest("--dest-uri", f"duckdb:///{database}", "--dest-table", TABLE)

    def _ingest(self, *destination: str) -> int:
        job = self.job
        command = [str(job.program), "ingest", "--source-uri", job.source.uri(job.server), *destination]
        command += ["--threads", str(job.threads), "--output", "json"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise RuntimeError(f"exit status {result.returncode}: {result.stderr}")
        return int(json.loads(result.stdout.splitlines()[-1])["rows_loaded"])
