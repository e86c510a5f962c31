#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <streamload/store/glob.hpp>

#include "support/pipeline.hpp"

namespace glob_test {

TEST_CASE("globs match whole keys") {
  const auto [pattern, key, expected] = GENERATE(table<std::string, std::string, bool>({
      {"*.csv", "a.csv", true},
      {"*.csv", "a.csv.bak", false},
      {"*.csv", "d/a.csv", false},
      {"?.csv", "数.csv", true},
      {"a?b", "a/b", false},
      {"[a-c][!0-9].csv", "bx.csv", true},
      {"[a-c][!0-9].csv", "b1.csv", false},
      {"{a,b/{c,d}}.csv", "b/d.csv", true},
      {"{a}.csv", "{a}.csv", true},
      {"d/**/*.csv", "d/a.csv", true},
      {"d/**/*.csv", "d/x//y/a.csv", true},
      {"d/**/a.csv", "d/xa.csv", false},
      {"d/**", "d/x/y", true},
      {"**.csv", "x/y.csv", true},
      {R"(\[x\*)", "[x*", true},
      {"[x", "[x", true},
  }));
  CAPTURE(pattern, key);
  CHECK(sl::glob(pattern).matches(key) == expected);
}

TEST_CASE("a listing is as narrow as the pattern allows") {
  const sl::glob pattern("logs/{2025,2026}/*/day-*/**/*.csv");
  CHECK(pattern.listing_under("")->prefix == "logs/202");
  CHECK_FALSE(pattern.listing_under("")->recursive);
  CHECK_FALSE(pattern.listing_under("logs/2024/"));
  CHECK(pattern.listing_under("logs/2025/01/")->prefix == "logs/2025/01/day-");
  CHECK(pattern.listing_under("logs/2025/01/day-1/")->recursive);
}

TEST_CASE("any key can be escaped into a plain pattern") {
  const std::string key = R"(a*?[b]{c,d}\e)";
  CHECK(sl::glob(sl::glob::escape(key)).plain_key() == key);
  CHECK_FALSE(sl::glob("{a,b}").plain_key());
}

TEST_CASE("no pattern takes exponential time") {
  CHECK_FALSE(sl::glob(support::repeated("*a", 50) + "b").matches(std::string(1000, 'a')));
  CHECK(support::error_from([] { sl::glob(support::repeated("{a,b}", 50)); }).kind() ==
        sl::error_kind::limit);
}

}  // namespace glob_test
