"""Load sample .csv.gz objects from a local MinIO into DuckDB, and query them. Run by `./dev demo`."""

import csv
import gzip
import os
import random
import shlex
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

from minio import isolated_environment, running_minio

BUILD = Path(__file__).resolve().parents[1] / "build"
DAYS = 4
ROWS_PER_DAY = 50_000
CITIES = ["Lagos", "Osaka", "São Paulo", "Washington, D.C.", "Zürich"]
QUERY = """SELECT city, count(*) AS trips, round(avg(fare), 2) AS mean_fare, max(started_at) AS latest
  FROM raw.trips GROUP BY city ORDER BY trips DESC"""


def write_samples(folder: Path) -> None:
    folder.mkdir(parents=True)
    draw = random.Random(1)
    for index in range(DAYS):
        day = datetime(2026, 1, 1) + timedelta(days=index)
        with gzip.open(folder / f"{day:%Y-%m-%d}.csv.gz", "wt", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["trip_id", "started_at", "city", "passengers", "fare"])
            for row in range(ROWS_PER_DAY):
                started_at = day + timedelta(seconds=draw.randrange(24 * 60 * 60))
                fare = f"{draw.uniform(3, 80):.2f}"
                trip_id = index * ROWS_PER_DAY + row
                writer.writerow([trip_id, started_at, draw.choice(CITIES), draw.randint(1, 4), fare])


def show_and_run(command: list[str], variables: dict[str, str]) -> None:
    print(f"\n$ {shlex.join(command)}", flush=True)
    status = subprocess.run(command, env=isolated_environment() | variables, check=False).returncode
    if status != 0:
        sys.exit(f"demo: {command[0]} exited with {status}")


def main() -> None:
    folder = BUILD / "demo"
    shutil.rmtree(folder, ignore_errors=True)
    write_samples(folder / "samples")
    database = folder / "demo.duckdb"

    with running_minio() as server:
        server.make_bucket("demo")
        server.upload(folder / "samples", "demo", "trips")
        print(f"MinIO is serving {DAYS} sample objects at {server.endpoint_url}.")
        print("AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_CA_BUNDLE hold its keys and its CA.")
        ingest = [os.path.relpath(BUILD / "release" / "streamload"), "ingest"]
        ingest += ["--source-uri", f"s3://demo/trips/*.csv.gz?endpoint_url={server.endpoint_url}"]
        ingest += ["--dest-uri", f"duckdb:///{database}", "--dest-table", "raw.trips"]
        show_and_run(ingest, server.environment())

    show_and_run(["duckdb", "-no-init", "-readonly", os.path.relpath(database), QUERY], {})


if __name__ == "__main__":
    main()
