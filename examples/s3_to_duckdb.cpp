// Loads gzipped CSV from S3 into DuckDB. Credentials, region and endpoint come from the AWS_* variables.

#include <iostream>

#include <streamload/sink/duckdb.hpp>
#include <streamload/streamload.hpp>

namespace sl = streamload;

int main() try {
  sl::runtime runtime;
  sl::store<sl::s3> logs{{.bucket = "logs"}};

  // clang-format off
  auto report = runtime.run(
        sl::list(logs, "2026/**/*.csv.gz")
      | sl::fetch()
      | sl::decompress()
      | sl::parse(sl::csv{})
      | sl::sink(sl::duckdb_table{"logs.duckdb", "raw.requests"}));
  // clang-format on

  std::cout << report.rows_loaded << " rows from " << report.objects_loaded << " objects\n";
} catch (const sl::error& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
