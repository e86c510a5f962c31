#include <string>

#include <catch2/catch_test_macros.hpp>

#include "support/gzip.hpp"
#include "support/minio.hpp"
#include "support/process.hpp"
#include "support/query.hpp"
#include "support/scripted_server.hpp"
#include "support/temp_dir.hpp"

namespace programs_test {

std::string run_in(const support::temp_dir& folder, const std::string& example,
                   const support::variables& environment = {}) {
  return support::output_of({"env", "--chdir", folder.path(), STREAMLOAD_EXAMPLES_DIR "/" + example},
                            environment);
}

TEST_CASE("s3_to_duckdb loads the bucket that the environment points it to") {
  support::minio().make_bucket("logs");
  support::minio().put("logs", "2026/01/a.csv.gz", support::gzip("path,status\n/,200\n/x,404\n"));
  support::minio().put("logs", "2026/b.csv.gz", support::gzip("path,status\n/y,500\n"));
  support::variables environment = support::minio().environment();
  environment["AWS_ENDPOINT_URL"] = support::minio().endpoint_url;
  const support::temp_dir folder;
  CHECK(run_in(folder, "s3_to_duckdb", environment) == "3 rows from 2 objects\n");
  CHECK(support::query(folder.path() / "logs.duckdb", "SELECT sum(status) FROM raw.requests") == "1104");
}

TEST_CASE("count_rows and own_operator read the files around them") {
  const support::temp_dir folder;
  folder.write("a.csv", "path,status\n/,200\n/x,503\n");
  folder.write("more/b.csv.gz", support::gzip("status,path\n200,/y\n"));
  CHECK(run_in(folder, "count_rows") == "3\n");
  CHECK(run_in(folder, "own_operator") == "503 /x\n");
}

TEST_CASE("own_store reads a web server's folders") {
  const support::scripted_server server([](const support::request& asked) -> support::reply {
    const std::string file =
        R"({"name":"a.csv","type":"file","mtime":"Mon, 04 Jan 2027 10:00:00 GMT","size":6})";
    if (asked.header("authorization") != "Bearer pass") return {support::response(403)};
    if (asked.index == 0) return {support::response(503)};
    if (asked.target == "/x/")
      return {support::response(200, "[" + file + R"(,{"name":"more","type":"directory"}])")};
    return {support::response(200, asked.target == "/x/more/" ? "[" + file + "]" : "n\n1\n2\n")};
  });
  CHECK(support::output_of({STREAMLOAD_EXAMPLES_DIR "/own_store", server.url() + "/x", "**/*.csv"},
                           {{"TOKEN", "pass"}}) == "4 rows from 2 objects\n");
}

}  // namespace programs_test
