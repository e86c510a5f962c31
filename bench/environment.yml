# The peers that streamload is measured against. ClickHouse comes from package.json.
name: streamload-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy=2
  - pyarrow=25
  - polars=1
  - python-duckdb=1.5.1
  - duckdb-extension-httpfs=1.5.1
  - nodejs=22
