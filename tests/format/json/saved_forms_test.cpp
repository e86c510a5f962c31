// Records as people and their programs save them.

#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/reading.hpp"

namespace json_saved_forms_test {

using Catch::Matchers::ContainsSubstring;
using support::check_errors;
using support::check_tables;
using support::read;

TEST_CASE("each key's dates are read in the order that its values settle") {
  check_tables({
      {"{\"a\":\"01/02/2024\",\"b\":\"1/2/2024\"}\n{\"a\":\"31/01/2024\",\"b\":\"1/31/2024\"}", "",
       "a:date|b:date\n2024-02-01|2024-01-02\n2024-01-31|2024-01-31"},
      {R"([{"o":{"at":"31.01.2024 9:05"}}])", "nested=flatten", "o_at:timestamp\n2024-01-31 09:05:00"},
      {R"({"r":[{"d":"31-01-2024","n":"1,5"}]})", "record_path=r", "d:date|n:text\n2024-01-31|1,5"},
      {R"([{"d":"31/01/2024"},{"d":"01/31/2024"}])", "", "d:text\n31/01/2024\n01/31/2024"},
  });
}

TEST_CASE("a key's dates that can be read two ways stay text, and a notice names the option") {
  const std::string text = R"({"d":"01/02/2024"})";
  check_tables({{text, "", "d:text\n01/02/2024"}, {text, "date_format=mdy", "d:date\n2024-01-02"}});
  CHECK_THAT(read(text).notices, ContainsSubstring("date_format"));
}

TEST_CASE("an emoji that was cut in half is named as the cause") {
  check_errors({{R"({"s":"\ud83d"})", "", "half of a surrogate pair"}});
}

TEST_CASE("flattening does not multiply a long key without limit") {
  std::string text = "{\"" + std::string(100'000, 'a') + "\":{";
  for (int key = 0; key < 1000; ++key) text += "\"" + std::to_string(key) + "\":1,";
  CHECK_THROWS_WITH(read(text + "\"z\":1}}", "nested=flatten"),
                    ContainsSubstring("column names take more than 16 MiB"));
}

}  // namespace json_saved_forms_test
