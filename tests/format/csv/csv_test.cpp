#include <optional>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "parse_text.hpp"

namespace csv_test {

using Catch::Matchers::ContainsSubstring;
using support::rows;
constexpr std::nullopt_t null = std::nullopt;

std::vector<sl::batch> batches_of(const std::string& text, const support::parse_setup& setup = {}) {
  static sl::runtime runtime;
  return support::parse_text(runtime, text, setup);
}

rows read(const std::string& text, const support::parse_setup& setup = {}) {
  return support::rows_of(batches_of(text, setup));
}

TEST_CASE("a stray quote is text") {
  CHECK(read("id,item\n1,12\" pipe\n2,nut\n3,6\" nail") ==
        rows{{"1", "12\" pipe"}, {"2", "nut"}, {"3", "6\" nail"}});
}

TEST_CASE("an empty field is NULL, a quoted one is empty text, and NA is text") {
  CHECK(read("country,name\nNA,Null\n,\"\"") == rows{{"NA", "Null"}, {null, ""}});
  CHECK(read("\"a\",\"b\"\n\"1\",\"\"\n\"\",\"\"\n") == rows{{"1", ""}, {null, ""}});
}

TEST_CASE("blank rows are passed over and counted, but with one column they are NULLs") {
  const auto batches = batches_of("\na,b\n1,2\n\n,\n3,4\n");
  CHECK(support::rows_of(batches) == rows{{"1", "2"}, {"3", "4"}});
  CHECK(batches.front().blank_rows == 3);
  CHECK(read("a\n1\n\n2\n\n\n") == rows{{"1"}, {null}, {"2"}});
}

TEST_CASE("a byte-order mark is no part of the first name") {
  CHECK(batches_of("\xEF\xBB\xBF\"id\"\n1\n", {GENERATE(1U, 100U)}).front().names()->front() == "id");
}

TEST_CASE("the dialect can be set") {
  const auto batches =
      batches_of("1|'a|b'\n", {.format = {.delimiter = '|', .quote = '\'', .header = false}});
  CHECK(support::rows_of(batches) == rows{{"1", "a|b"}});
  CHECK(batches.front().names()->back() == "column_2");
}

TEST_CASE("an object ends with a mark, even one with no rows or no bytes") {
  const auto batches = batches_of(GENERATE("", "k,v", "k,v\n1,2"));
  CHECK(batches.back().ends_object);
  CHECK(batches.back().origin->key == "0.csv");
}

TEST_CASE("bad rows are named by object, line, column and text") {
  const support::parse_setup setup{GENERATE(3U, 1000U), {.quote = '"', .escape = '\0'}};
  const std::string advice = "; max_errors (--max-errors) sets bad rows aside";
  CHECK_THROWS_WITH(read("a,b\n\"x\ny\",1\n2\n", setup),
                    R"(0.csv, line 4: expected 2 fields but found 1 in "2")" + advice);
  CHECK_THROWS_WITH(read("id,t\n1,\"a \\\" b\"\n2,c\n", setup),
                    ContainsSubstring("line 2: text follows") && ContainsSubstring("escape"));
  CHECK_THROWS_WITH(read("a,b\n1,2\n3,\"open\n4,5\n", setup), ContainsSubstring("line 3: the quote"));
  CHECK_THROWS_WITH(read("a,b\n1,caf\xE9\n", setup),
                    ContainsSubstring(R"(line 2, column "b": "caf\xe9" is not UTF-8)"));
  CHECK_THROWS_WITH(
      read("d\n2025-01-31\n2025-02-30", {.options = {.columns = {{"d", {sl::type_id::date}}}}}),
      R"(0.csv, line 3, column "d": "2025-02-30" does not fit the column's type, date)" + advice);
}

TEST_CASE("a declared column that no object has is an error") {
  CHECK_THROWS_WITH(read("zip\n1\n", {.options = {.columns = {{"zipp", {sl::type_id::text}}}}}),
                    ContainsSubstring("\"zipp\""));
}

TEST_CASE("the limits hold exactly") {
  const support::parse_setup setup{GENERATE(7U, 1000U), {}, {.max_record_bytes = 20}};
  const std::string line_end = GENERATE("\n", "\r\n");
  CHECK(read("a" + line_end + std::string(20, 'x') + line_end + "y", setup).size() == 2);
  CHECK_THROWS_WITH(read("a" + line_end + std::string(21, 'x') + line_end + "y", setup),
                    ContainsSubstring("line 2: this row is longer than max_record_bytes"));
  CHECK_THROWS_WITH(read("a\nb\n\"" + support::repeated("x\n", 100), setup),
                    ContainsSubstring("line 3: the quote") && ContainsSubstring("max_record_bytes"));
  CHECK(batches_of("a" + support::repeated(",a", 9'999)).front().columns().size() == 10'000);
  CHECK_THROWS_WITH(read("a" + support::repeated(",a", 10'000)), ContainsSubstring("10000 columns"));
}

TEST_CASE("text is not copied, but for rows that straddle blocks and fields with escapes") {
  sl::runtime runtime;
  const auto copied = [&](const std::string& text) {
    sl::counters progress;
    runtime.run(sl::collect(support::memory_objects({text}) | sl::fetch() | sl::parse(sl::csv{})),
                {.progress = &progress});
    return progress.bytes_copied.load();
  };
  const std::string row = "12345,\"some text that is too long to lie inline\"\n";
  const std::string text = "n,t\n" + support::repeated(row, 100'000);
  const std::size_t blocks = text.size() / sl::preferred_block_bytes + 1;
  constexpr std::size_t sniffed = 32 << 10;
  CHECK(copied(text) <= sniffed + blocks * (row.size() + 1));
  CHECK(copied(text + "1,\"a\"\"b\"\n") == copied(text) + 3);

  const sl::object whole = support::memory_object("one", row + row + row);
  const sl::block bytes = sl::block::copy_of(row + row + row);
  std::vector<sl::body> bodies;
  bodies.push_back({whole, sl::stream_of<sl::block>({bytes})});
  const auto batches =
      runtime.run(sl::collect(sl::stream_of(std::move(bodies)) | sl::parse(sl::csv{.header = true})));
  CHECK(batches.front().columns()[1].text(0).data() == bytes.data() + row.size() + 7);
}

}  // namespace csv_test
