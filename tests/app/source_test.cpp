#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <streamload/app/source.hpp>

#include "support/pipeline.hpp"

namespace source_test {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("a URI's path ends at the first ? that starts a query, or # that starts hints") {
  const auto [uri, table, pattern] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>({
          {"s3://b/dir/a?.csv?region=eu-west-1#csv&delimiter=|", "", "dir/a?.csv"},
          {"s3://b/a%20b+c.csv", "", "a b+c.csv"},
          {"s3://b/part#1.csv", "", "part#1.csv"},
          {"s3://b", "", ""},
          {"s3://b/AccountKey=5/token=x/", "", "AccountKey=5/token=x/"},
          {"s3://?region=eu-west-1", "b/a%20b.csv#tsv", "a%20b.csv"},
          {"file:///abs/a%20b.csv", "", "/abs/a b.csv"},
          {"file://rel/a.csv", "", "rel/a.csv"},
          {"100%25.csv", "", "100%25.csv"},
      }));
  CHECK(sl::open_source({uri, table}).pattern == pattern);
}

TEST_CASE("a pasted secret keeps its +, / and =") {
  sl::parameters query;
  query.add("a=x+y/z==&b=%26", true);
  CHECK(query.take("a") == "x+y/z==");
  CHECK(query.take("b") == "&");
}

TEST_CASE("a mistyped URI is refused without showing its secret") {
  const std::string uri = GENERATE(
      "s3://b/k?secret_acess_key=hunter2", "s3://b/k?secret_access_key=hunter2", "s3://id:hunter2@b/k",
      "s3://id:hunter2/x@b/k", "s3://b/k&secret_access_key=hunter2", "s3://b/k?anonymous=hunter2",
      "s3://b/k?endpoint_url=https://h?secret_access_key=hunter2", "s3://b/k?region=a&hunter2",
      "ftp://b/k?password=hunter2", "oss://b/k&secret=hunter2", "oss://b/k?endpoint=h&token=hunter2",
      "oss://id:hunter2@b/k", "az://c/k&account_key=hunter2", "az://c/k?connection_string=hunter2",
      "az://c/k?account_name=a&account_key=hunter2", "az://c/k?account_name=a&sas_token=hunter2",
      "az://id:hunter2@c/k", "https://me:hunter2@h/k", "https://h/k&sig=hunter2",
      "https://h/k&X-Amz-Signature=hunter2", "https://h/k%3Fsv=1%26sig=hunter2",
      "az://c/k#columns=id:int?sig=hunter2", "s3:/b/k?secret_access_key=hunter2");
  const sl::error failure = support::error_from([&] { sl::open_source({uri}); });
  CHECK(failure.kind() == sl::error_kind::usage);
  CHECK_THAT(failure.what(), !ContainsSubstring("hunter2"));
}

TEST_CASE("sizes and column lists") {
  std::size_t size = 0;
  sl::read_value("size", "64 mib", size);
  CHECK(size == 64 << 20);
  CHECK_THROWS_AS(sl::read_value("size", "99999999999GiB", size), sl::error);
  sl::schema columns;
  sl::read_value("columns", "amount:decimal(10, 2), zip:TEXT", columns);
  CHECK(columns == sl::schema{{"amount", {sl::type_id::decimal, 10, 2}}, {"zip", {sl::type_id::text}}});
}

}  // namespace source_test
