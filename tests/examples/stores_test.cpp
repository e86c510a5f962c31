#include <string>
#include <tuple>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/place.hpp"
#include "support/process.hpp"
#include "support/query.hpp"

namespace stores_test {

using Catch::Matchers::ContainsSubstring;

support::run_result ingest(const support::temp_dir& folder, const std::string& uri, const std::string& table,
                           const support::variables& environment = {}) {
  return support::run({"env", "--chdir", folder.path(), STREAMLOAD_COMMAND, "ingest", "--source-uri", uri,
                       "--source-table", table, "--dest-uri", "duckdb:///oss_data.duckdb", "--dest-table",
                       "processed_students.student_details"},
                      environment);
}

std::string names_in(const support::temp_dir& folder) {
  return support::query(folder.path() / "oss_data.duckdb",
                        "SELECT string_agg(name, ' ') FROM processed_students.student_details");
}

TEST_CASE("the command reads a public OSS bucket") {
  support::oss().make_bucket_with({.name = "my_bucket", .public_read = true});
  support::oss().put("my_bucket", "students/students_details.csv", "id,name\n1,Ada\n2,Li\n");
  const support::temp_dir folder;
  CHECK(ingest(folder, "oss://?endpoint=" + support::oss().plain_endpoint_url + "/",
               "my_bucket/students/students_details.csv")
            .exit_code == 0);
  CHECK(names_in(folder) == "Ada Li");
}

TEST_CASE("the command shows and stores no secret, whether it is right or wrong") {
  const support::place place(GENERATE("s3", "azure", "oss"));
  const std::string dialect = place.server().dialect();
  const std::string uri =
      (dialect == "s3"    ? "s3://?access_key_id=" + support::minio().access_key_id + "&endpoint_url="
       : dialect == "oss" ? "oss://?key=" + support::oss().access_key_id + "&endpoint="
                          : "az://?account_host=") +
      place.server().endpoint_url +
      (dialect == "s3"    ? "&secret_access_key="
       : dialect == "oss" ? "&secret="
                          : "&account_key=");
  const std::string secret = dialect == "s3"    ? support::minio().secret_access_key
                             : dialect == "oss" ? support::oss().access_key_secret
                                                : support::azurite().account_key;
  place.put("a.csv", "id,name\n1,Ada\n");
  const support::temp_dir folder;
  const support::variables trust{{"SSL_CERT_FILE", place.server().ca_file}};
  for (const auto& [given, key, exit_code] :
       {std::tuple{"AAAA" + secret, "/a.csv", 1}, {secret, "/b.csv", 1}, {secret, "/*.csv", 0}}) {
    const support::run_result result = ingest(folder, uri + given, place.bucket() + key, trust);
    CHECK(result.exit_code == exit_code);
    CHECK_THAT(result.out + result.err,
               !ContainsSubstring(secret) && !ContainsSubstring(sl::percent_encode(secret)));
  }
  CHECK(names_in(folder) == "Ada");
  CHECK(support::run({"grep", "-rqF", "-e", secret, folder.path()}).exit_code == 1);
}

}  // namespace stores_test
