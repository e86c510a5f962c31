#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/reading.hpp"

namespace json_test {

using Catch::Matchers::ContainsSubstring;
using support::check_errors;
using support::check_tables;
using support::read;
using support::repeated;
using namespace std::string_literals;

// One line of `{"v":...}` for each value.
std::string records_of(const std::vector<std::string>& values) {
  return fmt::format(R"({{"v":{}}})", fmt::join(values, "}\n{\"v\":"));
}

TEST_CASE("every shape of JSON gives the same rows") {
  const std::string a = R"({"n":1,"o":{"x":[1,"] }"]}})";
  const std::string b = R"({"n":2,"o":null})";
  const std::string pretty = "{\n  \"n\": 1,\n  \"o\": {\n    \"x\": [ 1, \"] }\" ]\n  }\n}";
  const std::string table = "n:bigint|o:json\n1|{\"x\":[1,\"] }\"]}\n2|NULL";
  check_tables({
      {a + '\n' + b + '\n', "", table},
      {"\xEF\xBB\xBF\r\n" + a + "\r\n\r\n  " + b, "", table},
      {a + '\r' + b + '\r', "", table},
      {a + b, "", table},
      {a + ' ' + b + '\n', "", table},
      {'[' + a + ',' + b + ']', "", table},
      {"[\n" + a + ",\n" + b + "\n]\n", "", table},
      {'[' + a + "]\n[]\n[" + b + ']', "", table},
      {pretty + '\n' + b, "", table},
      {"[\n" + pretty + "\n,\n" + b + ']', "", table},
      {R"({"count":2,"x":{"r":[0]},"r":[)" + a + ',' + b + R"(],"end":"]"})", "record_path=r", table},
      {R"({"d":{"r":[)" + a + "]}}\n" + R"({"d":{"r":null}}{"d":{"r":)" + b + "}}", "record_path=d.r", table},
      {"", "json", ""},
      {" [ ] ", "", ""},
      {"\xFF\xFE{\0\"\0\xE9\0\"\0:\0\x31\0}\0"s, "", "é:bigint\n1"},
  });
  CHECK_THAT(read(R"({"Records":[{"a":1}]})").notices, ContainsSubstring("record_path"));
}

TEST_CASE("keys may come in any order, be missing or be new") {
  check_tables({
      {R"({"a":1,"b":2}{"b":3,"a":4}{"c":5}{}{"a":null,"ab":6})", "",
       "a:bigint|b:bigint|c:bigint|ab:bigint\n1|2|NULL|NULL\n4|3|NULL|NULL\nNULL|NULL|5|NULL\nNULL|NULL|NULL|"
       "NULL\nNULL|NULL|NULL|6"},
      {R"({"a":1}{"\u0061":2})", "", "a:bigint\n1\n2"},
      {R"({"a\"b":1,"":2,"userId":3})", "", "a_b:bigint|column:bigint|user_id:bigint\n1|2|3"},
      {R"({"ID":1}{"id":2})", "", "id_2:bigint|id:bigint\n1|NULL\nNULL|2"},
  });
}

TEST_CASE("flatten makes a column of each nested key, and leaves arrays alone") {
  check_tables({
      {R"({"user":{"id":1,"geo":{"lat":2.5}},"tags":[{"k":1}]}{"user":{"id":2}})", "nested=flatten",
       "user_id:bigint|user_geo_lat:double|tags:json\n1|2.5|[{\"k\":1}]\n2|NULL|NULL"},
      {R"({"user_id":1,"user":{"id":2}})", "nested=flatten", "user_id:bigint|user_id_2:bigint\n1|2"},
      {R"({"u":{"id":1}}{"u":"none"})", "nested=flatten", "u_id:bigint|u:text\n1|NULL\nNULL|none"},
  });
}

TEST_CASE("values get the type that changes none of them") {
  check_tables({
      {records_of({"true", "null", "false"}), "", "v:bool\ntrue\nNULL\nfalse"},
      {records_of({"1", "-2.5", "1E+2"}), "", "v:double\n1\n-2.5\n100"},
      {records_of({"1e999"}), "", "v:text\n1e999"},
      {records_of({R"("42")", R"("true")"}), "", "v:text\n42\ntrue"},
      {records_of({"1.50", R"("2")"}), "", "v:text\n1.50\n2"},
      {records_of({"1", "true"}), "", "v:text\n1\ntrue"},
      {records_of({"[1, 2]", "3"}), "", "v:text\n[1,2]\n3"},
      {records_of({R"("")", "null"}), "", "v:text\n\nNULL"},
      {records_of({R"("2024-01-02")", R"("2024-01-02T10:00:00")"}), "",
       "v:timestamp\n2024-01-02 00:00:00\n2024-01-02 10:00:00"},
      {records_of({R"("2024-01-02")", R"("")"}), "", "v:text\n2024-01-02\n"},
      {records_of({R"("01\/02\/2024")"}), "date_format=dmy", "v:date\n2024-02-01"},
      {records_of({R"("2024-01-02T10:00:00Z")", R"("2024-01-02T10:00:00\u002B08:00")"}), "",
       "v:timestamptz\n2024-01-02 10:00:00Z\n2024-01-02 02:00:00Z"},
      {records_of({"1.234"}), "decimal_separator=,", "v:double\n1.234"},
      {records_of({R"({"n":1.10,"big":89014103211118510721})"}), "",
       "v:json\n{\"n\":1.10,\"big\":89014103211118510721}"},
      {records_of({R"("\"\\\/\b\f\n\r\t \u00e9 \ud83d\ude00 \u0000")"}), "",
       "v:text\n\"\\/\b\f\n\r\t é 😀 \0"s},
  });
}

TEST_CASE("a declared type takes JSON's values") {
  check_tables({
      {records_of({R"("42")", "43"}), "columns=v:bigint", "v:bigint\n42\n43"},
      {records_of({"1.50", "[1]", R"("x")"}), "columns=v:text", "v:text\n1.50\n[1]\nx"},
      {records_of({R"("a\nb")", "1", R"("")", "[ 1 ]", "null"}), "columns=v:json",
       "v:json\n\"a\\nb\"\n1\n\"\"\n[1]\nNULL"},
      {records_of({R"("1,5")"}), "columns=v:double&decimal_separator=,", "v:double\n1.5"},
  });
  check_errors(
      {{records_of({"1", "2.5"}), "columns=v:bigint", R"(x, line 2, column "v": "2.5" does not fit)"}});
}

TEST_CASE("a bad line costs no other") {
  for (const std::string bad : {R"({"v":)",
                                R"({"v":01})",
                                R"({"v":1.})",
                                R"({"v":NaN})",
                                R"({"v":tru})",
                                R"({"v":1,})",
                                R"({v:1})",
                                R"({"v" 1})",
                                R"({"v":"open})",
                                R"({"v":"\x"})",
                                R"({"v":"\ud800"})",
                                "{\"v\":\"\xE9\"}",
                                "{\"v\":\"\t\"}",
                                R"({"v":[1,]})",
                                R"({"v":[1}})",
                                R"({"v":{"a":nul}})",
                                R"({"v":{"a" 1}})",
                                R"({"v":1 2})",
                                R"({"v":1}})",
                                R"({"v":1} x)",
                                R"({"v":1,"v":2})",
                                R"({"new":"x","v":-})",
                                "[1]",
                                "7",
                                "null",
                                "oops"}) {
    const std::string text = "{\"v\":1}\n" + bad + "\n{\"v\":3}\n";
    for (const std::size_t size : {3U, 1000U}) {
      CAPTURE(bad, size);
      const support::reading result = read(text, "max_errors=1", size);
      CHECK(result.table == "v:bigint\n1\n3");
      CHECK(result.rejects == "2||" + bad + '\n');
    }
    check_errors({{text, "", "x, line 2: "}});
  }
}

TEST_CASE("a bad record in an array is set aside, with the line where it starts") {
  const support::reading result =
      read("[\n{\"v\":\n1},\n7,\n{\"v\":\n01},\n{\"v\":3}]", "max_errors=2", GENERATE(1U, 100U));
  CHECK(result.table == "v:bigint\n1\n3");
  CHECK(result.rejects == "4||7\n5||{\"v\":\n01}\n");
}

TEST_CASE("a fault around the records fails the object, however many errors are allowed") {
  const std::string lenient = "json&max_errors=unlimited";
  check_errors({
      {R"([{"v":1},{"v":2})", lenient, "cut short"},
      {R"([{"v":1},{"v":)", lenient, "cut short"},
      {R"([{"v":1} {"v":2}])", lenient, "not valid JSON"},
      {"[{\"v\":1},\n]", lenient, "line 2: this is not valid JSON"},
      {R"({"r":[{"v":1}])", lenient + "&record_path=r", "cut short"},
      {R"({"Records":[{"v":1}]})", lenient + "&record_path=records", "\"Records\""},
  });
}

TEST_CASE("JSON's limits hold exactly") {
  const auto arrays = [](std::size_t depth) { return repeated("[", depth - 1) + repeated("]", depth - 1); };
  const auto objects = [](std::size_t depth) {
    return repeated(R"({"k":)", depth) + '1' + repeated("}", depth);
  };
  const auto keys = [](int count) {
    std::string record = R"({"k0":0)";
    for (int i = 1; i < count; ++i) record += fmt::format(R"(,"k{}":0)", i);
    return record + '}';
  };
  CHECK(read(records_of({arrays(1024)})).table == "v:json\n" + arrays(1024));
  CHECK(read(objects(1024), "nested=flatten").table == 'k' + repeated("_k", 1023) + ":bigint\n1");
  CHECK_THROWS_WITH(read(records_of({arrays(1025)})), ContainsSubstring("more than 1024 deep"));
  CHECK_THROWS_WITH(read(objects(1025), "nested=flatten"), ContainsSubstring("more than 1024 deep"));
  CHECK_THROWS_WITH(read(objects(200'000)), ContainsSubstring("more than 1024 deep"));
  CHECK(std::ranges::count(read(keys(10'000)).table, ':') == 10'000);
  CHECK_THROWS_WITH(read(keys(10'001)), ContainsSubstring("10000 columns"));

  const std::string twenty_bytes = R"({"v":"twelve bytes"})";
  check_tables(
      {{twenty_bytes + '\n' + twenty_bytes, "max_record_bytes=20", "v:text\ntwelve bytes\ntwelve bytes"},
       {'[' + twenty_bytes + ']', "max_record_bytes=20", "v:text\ntwelve bytes"}});
  check_errors({{"{}\n" + twenty_bytes + '\n', "max_record_bytes=19", "line 2: this record is longer"},
                {"[{},\n" + twenty_bytes + ']', "max_record_bytes=19", "line 2: this record is longer"}});
}

// Some records, and the table that they make. Both are put together from the same choices.
struct sample {
  std::vector<std::string> records{R"({"n":0,"t":"x","o":[],"f":0.5})"};
  std::string table = "n:bigint|t:text|o:json|f:double\n0|x|[]|0.5";

  sample(std::mt19937& random, std::size_t count, const std::string& space) {
    using spelled = std::pair<std::string, std::string>;
    static const std::vector<spelled> pieces{
        {"a", "a"},       {"é", "é"}, {"\\\"", "\""}, {"\\\\", "\\"}, {"\\n", "\n"},
        {"\\u20ac", "€"}, {"}", "}"}, {"{[", "{["},   {"],", "],"},   {" a longer piece", " a longer piece"}};
    for (std::size_t n = 1; n < count; ++n) {
      spelled text;
      for (auto left = random() % 4 * (random() % 8); left != 0; --left) {
        const spelled& piece = pieces[random() % pieces.size()];
        text = {text.first + piece.first, text.second + piece.second};
      }
      const auto nested = [&](const std::string& gap) {
        return fmt::format(R"({{{0}"k":{0}[{0}"{1}",{0}{{}}]{0}}})", gap, text.first);
      };
      const std::array<spelled, 4> values{{{std::to_string(n), std::to_string(n)},
                                           {'"' + text.first + '"', text.second},
                                           {nested(space), nested("")},
                                           {fmt::format("{}.25", n), fmt::format("{}.25", n)}}};
      std::vector<std::string> members;
      for (std::size_t c = 0; c < values.size(); ++c) {
        const bool is_null = c != 0 && random() % 5 == 0;
        table += (c == 0 ? '\n' : '|') + (is_null ? "NULL" : values[c].second);
        if (!is_null || random() % 2 == 0)
          members.push_back(
              fmt::format(R"({0}"{1}":{0}{2})", space, "ntof"[c], is_null ? "null" : values[c].first));
      }
      if (random() % 4 == 0) std::ranges::shuffle(members, random);
      records.push_back(fmt::format("{{{}{}}}", fmt::join(members, ","), space));
    }
  }
};

TEST_CASE("JSON's rows are the same at every block size, thread count and instruction set", "[concurrent]") {
  struct shape {
    std::string space, opening, between, closing, record_path;
  };
  const std::vector<shape> shapes{{"", "", "\n", "\n"}, {" ", "", "\r\n", ""},
                                  {"", "", "", ""},     {"\n  ", "", "\n", ""},
                                  {"", "[", ",", "]"},  {"\n\t", "{\"r\": [\n", ",\n", "\n]}", "r"}};
  const sl::isa instructions = GENERATE(from_range(sl::supported_isas()));
  sl::runtime runtime({.threads = GENERATE(1U, 4U)});
  std::mt19937 random(1);
  for (std::size_t round = 0; round < 120; ++round) {
    const shape& how = shapes[round % shapes.size()];
    const bool large = round < shapes.size();
    const sample made(random, large ? 8000 : random() % 60, how.space);
    const std::string text =
        fmt::format("{}{}{}", how.opening, fmt::join(made.records, how.between), how.closing);
    const std::size_t block_size = large ? 1000 + random() % 300'000 : 1 + random() % 200;
    const auto stages =
        sl::fetch() | sl::parse(sl::json{.record_path = how.record_path, .instructions = instructions});
    INFO("round " << round << ", blocks of " << block_size << " of " << sl::excerpt(text, 2000));
    REQUIRE((support::read_settled(runtime, support::memory_object("x", text, block_size), stages).table ==
             made.table));
  }
}

}  // namespace json_test
