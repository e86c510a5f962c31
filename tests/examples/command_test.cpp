#include <csignal>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "support/gzip.hpp"
#include "support/minio.hpp"
#include "support/pipeline.hpp"
#include "support/process.hpp"
#include "support/query.hpp"
#include "support/scripted_server.hpp"
#include "support/temp_dir.hpp"

namespace command_test {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;
using Catch::Matchers::StartsWith;
using words = std::vector<std::string>;

// A table that already holds one row.
struct target {
  support::temp_dir folder;
  std::filesystem::path file = folder.path() / "x.duckdb";

  target() { support::query(file, "CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 0::BIGINT a, 'old' b"); }

  [[nodiscard]] words ingest(const std::string& source) const {
    return {STREAMLOAD_COMMAND,
            "ingest",
            "--source-uri",
            source,
            "--dest-uri",
            "duckdb:///" + file.string(),
            "--dest-table",
            "raw.t",
            "--incremental-strategy",
            "append"};
  }
  [[nodiscard]] std::string rows() const { return support::query(file, "FROM raw.t ORDER BY a"); }
};

std::string uri(const std::string& path) {
  return "s3://" + path + "?endpoint_url=" + support::minio().endpoint_url;
}

TEST_CASE("ingest, ls and cat work on gzipped objects in a store") {
  const std::string bucket = support::minio().make_bucket();
  const std::string first = support::gzip("a,b\n1,x\n");
  const std::string second = support::gzip("b,a\ny,2\n");
  support::minio().put(bucket, "dir/1.csv.gz", first);
  support::minio().put(bucket, "dir/2\x1b.csv.gz", second);
  support::minio().put(bucket, "dir/.3.csv.gz", "hidden");
  const std::string source = uri(bucket + "/dir/*.csv.gz");
  const auto environment = support::minio().environment();

  const target table;
  words command = table.ingest(source);
  command.insert(command.end(), {"--output", "json"});
  CHECK_THAT(
      support::output_of(command, environment),
      StartsWith(fmt::format(R"({{"objects_listed":3,"objects_loaded":2,"objects_skipped":1,"rows_loaded":2,)"
                             R"("rows_rejected":0,"bytes_fetched":{},"seconds":)",
                             first.size() + second.size())) &&
          EndsWith("}\n"));
  CHECK(table.rows() == "0,old\n1,x\n2,y");
  CHECK(support::output_of({STREAMLOAD_COMMAND, "cat", source}, environment) == "a,b\n1,x\nb,a\ny,2\n");
  CHECK_THAT(support::output_of({STREAMLOAD_COMMAND, "ls", source}, environment),
             ContainsSubstring(fmt::format("{} s3://{}/dir/1.csv.gz\n", first.size(), bucket)) &&
                 !ContainsSubstring("\x1b"));
}

TEST_CASE("bad input exits with 1, says why, and leaves the table as it was") {
  const std::string bucket = support::minio().make_bucket();
  const std::string good = "a,b\n" + support::repeated("1,new\n", 200'000);
  support::minio().put(bucket, "cut.gz", support::gzip(good).substr(0, 900));
  support::minio().put(bucket, "ragged.csv", good + "2\n");
  const target table;
  const auto check = [&](const std::string& source, const std::string& cause) {
    const auto result = support::run(table.ingest(source), support::minio().environment());
    CHECK(result.exit_code == 1);
    CHECK_THAT(result.err, ContainsSubstring(cause));
  };
  check(uri("no-such-bucket/*.csv"), "the bucket does not exist");
  check(uri(bucket + "/missing.csv"), "near it are cut.gz, ragged.csv");
  check(uri(bucket + "/cut.gz"), "cut.gz: the gzip stream is cut short");
  check(uri(bucket + "/ragged.csv"), "ragged.csv, line 200002: expected 2 fields");
  CHECK(table.rows() == "0,old");
}

TEST_CASE("a disk that fills up exits with 1 and leaves the table as it was") {
  const target table;
  std::string text = "a,b\n";
  const std::size_t rows = GENERATE(100000U, 1000000U);
  for (std::size_t n = 0; n < rows; ++n) text += fmt::format("{},{:x}\n", n, n * 0x9E3779B97F4A7C15);
  words command = table.ingest(table.folder.write("big.csv", text));
  command.insert(command.begin(), {"prlimit", "--fsize=1000000"});
  const auto result = support::run(command);
  CHECK(result.exit_code == 1);
  CHECK_THAT(result.err, ContainsSubstring("File too large"));
  CHECK(table.rows() == "0,old");
}

TEST_CASE("a signal stops a stalled load, with nothing committed") {
  const std::string text = "a,b\n" + support::repeated("1,new\n", 300'000);
  const support::scripted_server server([&](const support::request& asked) {
    const std::string whole = support::response(200, text);
    if (asked.method == "HEAD") return support::reply{whole.substr(0, whole.size() - text.size())};
    return support::reply{whole.substr(0, whole.size() - 10), support::then::stall};
  });
  const target table;
  words command = table.ingest("s3://b/k.csv?endpoint_url=" + server.url());
  command.insert(command.end(), {"--output", "progress"});
  support::child loader(command);
  loader.wait_until([&] { return loader.err().find(" left") != std::string::npos; });
  loader.signal(GENERATE(SIGINT, SIGTERM));
  const auto result = loader.wait(std::chrono::seconds(20));
  CHECK(result.exit_code == 1);
  CHECK_THAT(result.err, ContainsSubstring("nothing was committed"));
  CHECK(table.rows() == "0,old");
}

TEST_CASE("a folder loads with hints and settings from the environment, without the database in it") {
  const support::temp_dir folder;
  folder.write("1.dat", "1|x\n");
  const support::variables settings{{"SOURCE_URI", folder.path().string() + "#csv_headless&delimiter=|"},
                                    {"DESTINATION_URI", "duckdb:///" + (folder.path() / "x.duckdb").string()},
                                    {"DESTINATION_TABLE", "t"}};
  CHECK_THAT(support::output_of({STREAMLOAD_COMMAND, "ingest", "--columns", "column_1:double"}, settings),
             StartsWith("Loaded 1 row from 1 object"));
  CHECK(support::query(folder.path() / "x.duckdb", "FROM t") == "1.0,x");
}

TEST_CASE("wrong usage exits with 2, and shows no secret") {
  words command =
      GENERATE(words{}, words{"ingest"}, words{"ls", "a", "s3://b/k?secret_access_key=hunter2"},
               words{"s3://b/k?secret_access_key=hunter2"}, words{"ls", "a", "--secret=hunter2"},
               words{"ingest", "--source-uri", "a.csv", "--dest-uri", "postgres://u:hunter2@h/db"},
               words{"ingest", "--source-uri", "a.csv", "--dest-uri", "duckdb:///x.duckdb"},
               words{"ingest", "--source-uri", "a.csv#sep=;", "--dest-uri", "null://"},
               words{"ls", "a", "--threads", "0"});
  command.insert(command.begin(), STREAMLOAD_COMMAND);
  const auto result = support::run(command);
  CHECK(result.exit_code == 2);
  CHECK_THAT(result.err, StartsWith("streamload: ") && !ContainsSubstring("hunter2"));
}

}  // namespace command_test
