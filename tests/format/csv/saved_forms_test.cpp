// Tables as people, spreadsheets and old programs save them.

#include <algorithm>
#include <cstddef>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "parse_text.hpp"
#include "support/reading.hpp"

namespace csv_saved_forms_test {

using Catch::Matchers::ContainsSubstring;
using support::check_errors;
using support::check_tables;
using support::read;
using support::repeated;

constexpr const char* people = "id:bigint|name:text\n1|Ann\n2|Bo";

TEST_CASE("a space after every delimiter is no part of the values") {
  check_tables({
      {"id, name\n1, Ann\n2, Bo\n", "", people},
      {"id, name\n1, Ann\n2,\"Bo\"\n", "", people},
      {"id; name\r\n1; \"Ann\"\r\n; \r\n2; \"Bo\"\r\n", "", people},
      {"id, a, b\n1, \"Lee, \"\"A\"\"\",  x\n2, , \"\"\n", "",
       "id:bigint|a:text|b:text\n1|Lee, \"A\"| x\n2|NULL|"},
      {"id, name\n1, Ann\n2,Bo\n", "", "id:bigint|name:text\n1| Ann\n2|Bo"},
      {"id, name\n1, Ann\n", "delimiter=,", "id:bigint|name:text\n1| Ann"},
  });
  CHECK_THAT(read("id, name\n1, Ann\n").notices, ContainsSubstring("setting delimiter keeps it"));
}

TEST_CASE("a quote after such a space opens a field wherever it falls in a vector") {
  const sl::csv format{.instructions = GENERATE(from_range(sl::supported_isas()))};
  std::string text = "t, u\n";
  support::rows expected;
  for (std::size_t size = 1; size < 200; ++size) {
    text += std::string(size, 'x') + ", \"a, b\"\n";
    expected.push_back({std::string(size, 'x'), "a, b"});
  }
  sl::runtime runtime({.threads = 1});
  CHECK(support::rows_of(support::parse_text(runtime, text, {.format = format})) == expected);
}

TEST_CASE("a delimiter may end the header or the rows alone") {
  check_tables({
      {"id,name\n1,Ann,\n2,Bo,\n", "", people},
      {"id,name,\n1,Ann\n2,Bo\n", "", people},
      {"the id;b;c\n1,5;2;3;\n4;5;6;\n", "", "the_id:double|b:bigint|c:bigint\n1.5|2|3\n4|5|6"},
  });
  check_errors({
      {"id,name\n1,Ann,\n", "delimiter=,", "line 2: expected 2 fields but found 3"},
      {"id,name\n1,Ann\n2,Bo,\n", "", "line 3: expected 2 fields but found 3"},
      {"id,name\n" + repeated("1,Ann,\n", 300) + "2,Bo,x\n", "", "line 302: expected 2 fields but found 3"},
  });
}

TEST_CASE("what DOS, Hive and NumPy write is read") {
  check_tables({
      {"id,name\r\n1,Ann\r\n2,Bo\r\n\x1A", "", people},
      {"n\n1\n\x1A", "", "n:bigint\n1"},
      {"id\001name\n1\001Ann\n2\001Bo\n", "", people},
      {"# run 7\n# id,name\n1,Ann\n2,Bo\n", "", people},
      {"# made today, at noon\nid,name\n1,Ann\n2,Bo\n", "", people},
  });
}

TEST_CASE("years are headings however far apart, and titles may be quoted throughout") {
  check_tables({
      {"land,1985,1993,2000\nSE,5,6,7\n", "", "land:text|1985:bigint|1993:bigint|2000:bigint\nSE|5|6|7"},
      {"Doctors\n;\"\";\n;1985;1993\nSE;5;6\n", "", "column_1:text|1985:bigint|1993:bigint\nSE|5|6"},
      {"\"Staff list\",\"\"\n\"id\",\"name\"\n\"1\",\"Ann\"\n\"2\",\"Bo\"\n", "", people},
  });
  CHECK_THAT(read("Ann,1990,2005\nBo,1985,\n").notices, ContainsSubstring("header=false"));
}

TEST_CASE("beside decimal commas, a point before three digits is not taken for a decimal one") {
  const std::string text = "n\tprice\n1.500\t2,5\n12.000\t3,25\n";
  check_tables({
      {text, "", "n:text|price:double\n1.500|2.5\n12.000|3.25"},
      {text, "decimal_separator=,", "n:bigint|price:double\n1500|2.5\n12000|3.25"},
      {text + "1.200.000\t4\n", "", "n:bigint|price:double\n1500|2.5\n12000|3.25\n1200000|4"},
      {"n\tprice\n1.500\t2.5\n", "", "n:double|price:double\n1.5|2.5"},
  });
  CHECK_THAT(read(text).notices, ContainsSubstring("decimal_separator"));
}

TEST_CASE("typeset numbers are read") {
  check_tables({
      {"k;v\na;\u22125\nb;7\n", "", "k:text|v:bigint\na|-5\nb|7"},
      {"k;v\na;12 000\nb;100 200 300\n", "", "k:text|v:bigint\na|12000\nb|100200300"},
      {"k;v\na;600 123 456\n", "", "k:text|v:text\na|600 123 456"},
  });
}

TEST_CASE("a date with a short year stays text, and a notice names the option") {
  CHECK_THAT(read("d,n\n31/01/24,1\n").notices, ContainsSubstring("%d/%m/%y"));
  CHECK(read("version,n\n1.2.10,1\n").notices.empty());
}

TEST_CASE("a notice points at the odd value that makes a column text") {
  const auto notices = [](const std::string& text) {
    sl::runtime runtime({.threads = 1});
    sl::counters progress;
    runtime.run(sl::collect(support::memory_objects({text}) | support::stages_for("header=true")),
                {.progress = &progress});
    std::string all;
    for (const sl::notice& each : progress.notices.take()) all += each.is_routine ? "" : each.text;
    return all;
  };
  CHECK_THAT(notices("id,n\n1,5\n2,6\nTotal,11\n"),
             ContainsSubstring(R"("id" is text because of "Total" on line 4)"));
  CHECK_THAT(notices("id,n\n,kg\n1,5\n2,6\n"), ContainsSubstring(R"("n" is text because of "kg" on line 2)"));
  CHECK_THAT(notices("n\n" + repeated("1.50\n", 200'000) + "n/a\n"),
             ContainsSubstring(R"("n/a" on line 200002)"));
  CHECK(notices("zip,name\n90210,Ann\n10001,7\n00501,Bo\n").empty());
}

TEST_CASE("JSON under the name of a CSV is pointed out") {
  check_errors({{"{\"a\":1,\"b\":2}\n", "csv", "#json"}});
}

TEST_CASE("a long run of empty lines is refused as that") {
  check_errors(
      {{"a,b\n1,2\n" + std::string(100, '\n') + "3,4\n", "max_record_bytes=50", "run of empty lines"}});
}

TEST_CASE("empty lines that are kept do not make one huge batch") {
  const std::string row = "1" + repeated(",1", 999) + "\n";
  sl::runtime runtime({.threads = 1});
  const auto batches = support::parse_text(runtime, row + std::string(10'000, '\n') + row,
                                           {.format = {.header = false, .keep_empty_rows = true}});
  std::size_t rows = 0;
  for (const sl::batch& each : batches) rows += each.rows();
  CHECK(rows == 10'002);
  CHECK(std::ranges::all_of(batches, [](const sl::batch& each) { return each.rows() < 5000; }));
}

}  // namespace csv_saved_forms_test
