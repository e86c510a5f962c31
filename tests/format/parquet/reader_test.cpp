#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "format/parquet/files.hpp"
#include "support/gzip.hpp"

namespace parquet_reader_test {

using namespace parquet_files;
using Catch::Matchers::ContainsSubstring;
using support::error_from;
using support::rows;
using support::rows_of;

struct counting_source : sl::object_source {
  explicit counting_source(std::string bytes)
      : inner(support::memory_object("a.parquet", std::move(bytes))) {}

  std::string uri(std::string_view key) const override { return std::string(key); }
  sl::stream<sl::block> read(sl::object what, sl::byte_range range) const override {
    ++requests;
    fetched += range.size;
    return inner.source->read(std::move(what), range);
  }

  sl::object inner;
  mutable std::atomic<std::size_t> requests = 0;
  mutable std::atomic<std::uint64_t> fetched = 0;
};

sl::object object_from(const std::shared_ptr<counting_source>& source) {
  return {.key = "a.parquet", .size = source->inner.size, .source = source};
}

void check_refusal(const std::string& file, sl::error_kind kind, const std::string& words,
                   const sl::parse_options& options = {}) {
  const sl::error failure = error_from([&] { read(file, {}, options); });
  CHECK(failure.kind() == kind);
  CHECK_THAT(failure.what(), ContainsSubstring("a.parquet") && ContainsSubstring(words));
}

TEST_CASE("Parquet rows come in order, in slices, whatever the row groups", "[concurrent]") {
  const std::int64_t group_rows = GENERATE(1000, 300'000);
  std::int64_t next = 0;
  std::size_t out_of_order = 0;
  for (const sl::batch& each : read(file_of({{"n", sequence(300'000)}}, {.group_rows = group_rows}))) {
    CHECK(each.rows() <= 65'536);
    for (const std::int64_t value : each.column("n").values<std::int64_t>())
      out_of_order += value != next++ ? 1U : 0U;
  }
  CHECK(next == 300'000);
  CHECK(out_of_order == 0);
}

TEST_CASE("a small Parquet file takes one request") {
  const auto source =
      std::make_shared<counting_source>(file_of({{"n", sequence(1000)}}, {.group_rows = 100}));
  CHECK(rows_of(read(object_from(source))).size() == 1000);
  CHECK(source->requests == 1);
}

TEST_CASE("only the selected Parquet columns are fetched, and neighbours together") {
  const array values = sequence(100'000);
  const auto source = std::make_shared<counting_source>(
      file_of({{"a", values}, {"TripID", values}, {"FareAmount", values}, {"d", values}, {"e", values}},
              {.group_rows = 50'000, .dictionary = false}));
  const auto batches = read(object_from(source), {.select = {"fare_amount", "TripID", "trip_id"}});
  CHECK(types_of(batches.front()) == "fare_amount:bigint trip_id:bigint");
  CHECK(rows_of(batches).size() == 100'000);
  CHECK(source->requests == 3);
  CHECK(source->fetched < source->inner.size * 45 / 100);

  const sl::error unknown = error_from([&] { read(object_from(source), {.select = {"tip"}}); });
  CHECK(unknown.kind() == sl::error_kind::usage);
  CHECK_THAT(unknown.what(), ContainsSubstring("\"tip\""));
}

TEST_CASE("a Parquet footer that is longer than the first request is read whole") {
  const std::string file = file_of({{"n", sequence(200'000)}}, {.group_rows = 100});
  REQUIRE(file.size() > 1 << 20);
  CHECK(rows_of(read(file)).back() == support::row{"199999"});
}

TEST_CASE("long values from a Parquet dictionary make short slices") {
  const auto repeats =
      arrow::DictionaryArray::FromArrays(counts(integers(400, 0)), strings({std::string(200'000, 'x')}));
  std::size_t count = 0;
  for (const sl::batch& each : read(file_of({{"s", *repeats}}))) {
    CHECK(each.footprint() < (count == 0 ? 65U : 8U) << 20);
    count += each.rows();
  }
  CHECK(count == 400);
}

TEST_CASE("Parquet inside gzip is read") {
  CHECK(rows_of(read(support::gzip(file_of({{"n", sequence(2)}})))) == rows{{"0"}, {"1"}});
  CHECK(rows_of(read(support::gzip(file_of({{"n", sequence(200'000)}}), 0))).size() == 200'000);
}

TEST_CASE("an empty object gives nothing, and Parquet with no rows gives its types") {
  CHECK(read("").empty());
  CHECK(read(support::gzip("")).empty());
  const auto batches = read(file_of({{"n", counts({})}, {"l", lists({"0"}, strings({}))}}));
  REQUIRE(batches.size() == 1);
  CHECK(batches.front().rows() == 0);
  CHECK(types_of(batches.front()) == "n:bigint l:list(text)");
}

TEST_CASE("Parquet names that are empty or clash stay apart") {
  const array one = sequence(1);
  const array record = *arrow::StructArray::Make({one, one, one}, std::vector<std::string>{"x", "X", ""});
  CHECK(types_of(read(file_of({{"id", one}, {"id", one}, {"", record}})).front()) ==
        "id:bigint id_2:bigint column_3:record(x:bigint,X_2:bigint,column_3:bigint)");
}

TEST_CASE("what is not a whole Parquet file is refused with the reason") {
  const std::string file = file_of({{"s", strings({"first", "the needle", "zzz"})}}, {.dictionary = false});
  const auto bad = sl::error_kind::bad_data;
  check_refusal(file.substr(0, file.size() - 1), bad, "cut short");
  check_refusal(support::gzip(file.substr(0, 50)), bad, "cut short");
  check_refusal("PAR1", bad, "cut short");
  check_refusal("a,b\n1,2\n", bad, "not Parquet");
  check_refusal("PARE" + file.substr(4, file.size() - 8) + "PARE", bad, "encrypted");
  check_refusal("PAR1\xFF\xFF\xFF\x7FPAR1", bad, "footer is longer");
  check_refusal(std::string(file).replace(file.find("needle"), 1, "N"), bad, "checksum");
}

TEST_CASE("no damaged byte of a Parquet file gives anything but rows or an error") {
  const std::string file = file_of({{"l", lists({"0", null, "2", "3"}, strings({"a", null, "c"}))},
                                    {"t", counts({1, null, 3}, arrow::timestamp(arrow::TimeUnit::NANO))}},
                                   {.int96 = true});
  sl::runtime runtime({.threads = 1});
  std::size_t refused = 0;
  for (std::size_t at = 0; at < file.size(); ++at) {
    for (const int bits : {0x02, 0x10, 0xFF}) {
      std::string damaged = file;
      damaged[at] = static_cast<char>(damaged[at] ^ bits);
      try {
        rows_of(runtime.run(sl::collect(support::memory_objects({damaged}) | stages())));
      } catch (const sl::error&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("Parquet past a limit is refused") {
  using parquet::schema::GroupNode;
  const auto limit = sl::error_kind::limit;
  const std::string long_item = file_of({{"l", lists({"0", "1"}, strings({std::string(101, 'x')}))}});
  check_refusal(long_item, limit, "max_record_bytes", {.max_record_bytes = 100});
  CHECK(read(long_item, {}, {.max_record_bytes = 101}).size() == 1);

  parquet::schema::NodeVector wide;
  while (wide.size() <= sl::max_columns)
    wide.push_back(parquet::schema::Int32("c" + std::to_string(wide.size())));
  check_refusal(file_with_schema(wide), limit, "10000 columns");
  CHECK(types_of(read(file_with_schema(wide), {.select = {"c7"}}).front()) == "c7:int32");

  const auto nested = [](int depth) {
    parquet::schema::NodePtr inner = parquet::schema::Int32("n");
    while (depth-- != 0) inner = GroupNode::Make("g", parquet::Repetition::OPTIONAL, {inner});
    return file_with_schema({inner});
  };
  CHECK(read(nested(1024)).size() == 1);
  check_refusal(nested(1025), limit, "1024 deep");
  check_refusal(nested(3000), limit, "1024 deep");
}

}  // namespace parquet_reader_test
