#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scripted_server.hpp"
#include "support/stores.hpp"

namespace refusals_test {

using Catch::Matchers::ContainsSubstring;

void check_refusal(const sl::s3::options& where, const std::string& ca_file, sl::error_kind kind,
                   const std::string& words) {
  for (const std::string pattern : {"k", "*"}) {
    const auto failure = support::error_from(
        [&] { support::keys_in(sl::store<sl::s3>(where, {.ca_file = ca_file}), pattern); });
    CHECK(failure.kind() == kind);
    CHECK_THAT(failure.what(), ContainsSubstring(words) && ContainsSubstring("s3://" + where.bucket));
    CHECK_THAT(failure.what(), !ContainsSubstring(where.secret_access_key));
  }
}

TEST_CASE("what is wrong with a request is said, and no secret with it") {
  const std::string ca_file = support::minio().ca_file;
  sl::s3::options where = support::minio_options(support::minio().make_bucket());
  support::minio().put(where.bucket, "k", "a\n1\n");
  using enum sl::error_kind;
  SECTION("the bucket") {
    where.bucket = "no-such-bucket";
    check_refusal(where, ca_file, not_found, "check its name and the region");
  }
  SECTION("the key") {
    where.access_key_id = "nobody";
    check_refusal(where, ca_file, denied, "access_key_id");
  }
  SECTION("the secret") {
    where.secret_access_key = "not+the/right=one";
    check_refusal(where, ca_file, denied, "secret_access_key");
  }
  SECTION("the permission") {
    where.anonymous = true;
    check_refusal(where, ca_file, denied, "needs the permission s3:");
  }
  SECTION("the authority") { check_refusal(where, "", certificate, "--ca-file"); }
  SECTION("the authority's file") { check_refusal(where, "/no/such.pem", certificate, "/no/such.pem"); }
  SECTION("the host name") {
    where.endpoint_url.replace(where.endpoint_url.find("127.0.0.1"), 9, "localhost");
    check_refusal(where, ca_file, certificate, "hostname mismatch");
  }
  SECTION("the port") {
    where.endpoint_url = support::scripted_server([](const auto&) { return support::reply{}; }).url();
    check_refusal(where, ca_file, unavailable, "Connection refused");
  }
}

}  // namespace refusals_test
