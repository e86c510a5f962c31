#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include <arrow/extension/json.h>
#include <arrow/extension/uuid.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <streamload/load/load.hpp>
#include <streamload/sink/duckdb.hpp>

#include "format/parquet/files.hpp"
#include "support/query.hpp"
#include "support/temp_dir.hpp"

namespace parquet_types_test {

using namespace parquet_files;
using arrow::TimeUnit;
using Catch::Matchers::ContainsSubstring;
using support::rows;
using support::rows_of;

struct database {
  sl::report load(const std::vector<std::string>& files, const sl::parse_options& options = {}) {
    return runtime.run(sl::load(support::memory_objects(files), stages({}, options), table,
                                {.incremental_strategy = sl::incremental_strategy::append}));
  }

  [[nodiscard]] std::string query(const std::string& sql) const { return support::query(table.file, sql); }

  /// The type of the column `v` and then its values, each after a bar, with backticks for double quotes.
  [[nodiscard]] std::string column_v(const std::string& order = "rowid") const {
    const std::string values = "string_agg(coalesce(v::VARCHAR, 'NULL'), '|' ORDER BY " + order + ")";
    const std::string line =
        query("SELECT replace(any_value(typeof(v)) || '|' || " + values + ", '\"', '`') FROM t");
    return line.starts_with('"') ? line.substr(1, line.size() - 2) : line;
  }

  support::temp_dir folder;
  sl::duckdb_table table{folder.path() / "db.duckdb", "t"};
  sl::runtime runtime{{.threads = 2}};
};

array json(const texts& values) {
  return arrow::ExtensionType::WrapArray(arrow::extension::json(), strings(values));
}

array nanos(const integers& values) { return counts(values, arrow::timestamp(TimeUnit::NANO)); }

void check_loaded(const array& values, const std::string& expected, const write_options& options = {}) {
  database db;
  db.load({file_of({{"v", values}}, options)});
  CHECK(db.column_v() == expected);
}

TEST_CASE("Parquet numbers keep their types") {
  check_loaded(parsed(arrow::boolean(), {"true", null, "false"}), "BOOLEAN|true|NULL|false");
  check_loaded(parsed(arrow::int8(), {"-128", null}), "TINYINT|-128|NULL");
  check_loaded(parsed(arrow::int16(), {"-32768"}), "SMALLINT|-32768");
  check_loaded(parsed(arrow::int32(), {"-2147483648"}), "INTEGER|-2147483648");
  check_loaded(parsed(arrow::uint8(), {"255"}), "UTINYINT|255");
  check_loaded(parsed(arrow::uint16(), {"65535"}), "USMALLINT|65535");
  check_loaded(parsed(arrow::uint32(), {"4294967295"}), "UINTEGER|4294967295");
  check_loaded(parsed(arrow::uint64(), {"18446744073709551613", null}), "UBIGINT|18446744073709551613|NULL");
  check_loaded(parsed(arrow::float32(), {"0.1", "nan", "-inf"}), "FLOAT|0.1|nan|-inf");
  check_loaded(relabelled(parsed(arrow::uint16(), {"15872"}), arrow::float16()), "FLOAT|1.5");
  check_loaded(decimals(arrow::decimal128(9, 2), {"-5", null}), "DECIMAL(9,2)|-0.05|NULL");
  check_loaded(
      decimals<arrow::Decimal256Builder>(arrow::decimal256(50, 10), {"-5", null, std::string(50, '9')}),
      "VARCHAR|-0.0000000005|NULL|" + std::string(40, '9') + ".9999999999");
}

TEST_CASE("Parquet texts keep their types") {
  const array words = strings({"", "twelve bytes", null, "thirteen bytes or more"});
  check_loaded(words, "VARCHAR||twelve bytes|NULL|thirteen bytes or more");
  check_loaded(*arrow::DictionaryArray::FromArrays(counts({1, null, 1}), strings({"a", "b"})),
               "VARCHAR|b|NULL|b");
  check_loaded(parsed(arrow::binary(), {"\xFF", null}), "BLOB|\\xFF|NULL");
  check_loaded(json({"{\"a\": 1}", null}), "JSON|{`a`: 1}|NULL");
  check_loaded(std::make_shared<arrow::NullArray>(2), "VARCHAR|NULL|NULL");
  const array bytes = parsed(arrow::fixed_size_binary(16), {"0123456789abcdef", null});
  check_loaded(bytes, "BLOB|0123456789abcdef|NULL");
  check_loaded(arrow::ExtensionType::WrapArray(arrow::extension::uuid(), bytes),
               "UUID|30313233-3435-3637-3839-616263646566|NULL");
}

TEST_CASE("Parquet moments are held in microseconds") {
  check_loaded(parsed(arrow::date32(), {"2024-02-29", null}), "DATE|2024-02-29|NULL");
  check_loaded(parsed(arrow::time32(TimeUnit::MILLI), {"10:30:00.5"}), "TIME|10:30:00.5");
  check_loaded(counts({1000}, arrow::time64(TimeUnit::NANO)), "TIME|00:00:00.000001");
  check_loaded(counts({-1}, arrow::timestamp(TimeUnit::MILLI, "Asia/Tokyo")),
               "TIMESTAMP WITH TIME ZONE|1969-12-31 23:59:59.999+00");
  check_loaded(nanos({-1000, null}), "TIMESTAMP|1969-12-31 23:59:59.999999|NULL");
}

TEST_CASE("Parquet INT96 9999-12-31 is that date, and its nanoseconds are kept") {
  const write_options options{.dictionary = GENERATE(false, true), .int96 = true};
  check_loaded(parsed(arrow::timestamp(TimeUnit::MICRO), {"9999-12-31 23:59:59.999999", null}),
               "TIMESTAMP|9999-12-31 23:59:59.999999|NULL", options);
  check_loaded(nanos({1}), "VARCHAR|1970-01-01 00:00:00.000000001", options);
}

TEST_CASE("one Parquet moment that is too fine or too far makes its whole column text") {
  const write_options options{.group_rows = GENERATE(1, 3)};
  check_loaded(nanos({1000, null, -1}),
               "VARCHAR|1970-01-01 00:00:00.000001000|NULL|1969-12-31 23:59:59.999999999", options);
  check_loaded(counts({1, 0}, arrow::time64(TimeUnit::NANO)), "VARCHAR|00:00:00.000000001|00:00:00.000000000",
               options);
  check_loaded(
      counts({0, std::numeric_limits<std::int64_t>::max()}, arrow::timestamp(TimeUnit::MILLI, "UTC")),
      "VARCHAR|1970-01-01 00:00:00Z|292278994-08-17 07:12:55.807000Z", options);
  check_loaded(lists({"0", "1", "2"}, nanos({0, 1})),
               "JSON|[`1970-01-01 00:00:00.000000000`]|[`1970-01-01 00:00:00.000000001`]", options);
}

TEST_CASE("nested Parquet columns keep their types, also when they are appended") {
  const array items = lists({"0", null, "2", "2"}, parsed(arrow::int16(), {"1", null}));
  const array map =
      *arrow::MapArray::FromArrays(parsed(arrow::int32(), {"0", "1", "1", "2"}), strings({"a", "b"}),
                                   decimals(arrow::decimal128(3, 1), {"15", null}));
  const arrow::FieldVector fields{arrow::field("n", arrow::int64(), false), arrow::field("l", items->type()),
                                  arrow::field("m", map->type())};
  const array record =
      *arrow::StructArray::Make({sequence(3), items, map}, fields, arrow::Buffer::FromString("\x05"));
  const std::string file = file_of({{"v", record}});
  const std::string values = "|{'n': 0, 'l': [1, NULL], 'm': {a=1.5}}|NULL|{'n': 2, 'l': [], 'm': {b=NULL}}";
  database db;
  db.load({file});
  db.load({file});
  CHECK(db.column_v() == "STRUCT(n BIGINT, l SMALLINT[], m MAP(VARCHAR, DECIMAL(3,1)))" + values + values);

  const sl::column required = read(file).front().column("v").children.front();
  CHECK(required.is_null(1));
  CHECK(required.values<std::int64_t>()[1] == 0);
}

TEST_CASE("lists of many Parquet rows and row groups reach DuckDB whole") {
  texts offsets;
  integers items;
  for (int row = 0; row <= 9000; ++row) offsets.emplace_back(std::to_string(3 * row));
  for (int item = 0; item < 27'000; ++item)
    items.push_back(item % 3 == 1 ? null : std::optional<std::int64_t>(item));
  const array records = *arrow::StructArray::Make({counts(items)}, std::vector<std::string>{"n"});
  database db;
  db.load({file_of({{"v", lists(offsets, records)}}, {.group_rows = 700})});
  CHECK(
      db.query(
          "SELECT count(*) FROM t WHERE v[1].n = 3 * rowid AND v[2].n IS NULL AND v[3].n = 3 * rowid + 2") ==
      "9000");
}

TEST_CASE("Parquet DECIMAL(3,2), then DECIMAL(8,3): both exact") {
  database db;
  db.load({file_of({{"v", decimals(arrow::decimal128(3, 2), {"123"})}}),
           file_of({{"v", decimals(arrow::decimal128(8, 3), {"12345678"})}})});
  CHECK(db.column_v("v") == "DECIMAL(38,3)|1.230|12345.678");
}

TEST_CASE("a Parquet value that does not fit a declared type makes a bad row") {
  const std::string file = file_of({{"v", strings({"1", "2", "x", null})},
                                    {"l", lists({"0", "1", "2", "4", "5"}, sequence(5))},
                                    {"b", parsed(arrow::boolean(), {"true", null, "true", "false"})}},
                                   {.group_rows = 2});
  sl::parse_options options{.columns = {{"v", {sl::type_id::bigint}}}};
  CHECK_THROWS_WITH(read(file, {}, options), ContainsSubstring("line 3, column \"v\""));

  options.max_errors = 1;
  const auto batches = read(file, {}, options);
  CHECK(rows_of(batches) == rows{{"1", "[0]", "true"}, {"2", "[1]", null}, {null, "[4]", "false"}});
  REQUIRE(batches.back().rejects.size() == 1);
  CHECK(batches.back().rejects.front().line == 3);
  CHECK(batches.back().rejects.front().text == R"({"v":"x","l":[2,3],"b":true})");
}

TEST_CASE("a declared timestamp takes the Parquet nanoseconds that are whole microseconds") {
  database db;
  const sl::parse_options options{.columns = {{"v", {sl::type_id::timestamp}}}, .max_errors = 1};
  CHECK(db.load({file_of({{"v", nanos({1000, 1001})}})}, options).rows_rejected == 1);
  CHECK(db.column_v() == "TIMESTAMP|1970-01-01 00:00:00.000001");
}

TEST_CASE("a Parquet value that breaks its own type makes a bad row") {
  const auto check_second_is_bad = [](const array& values, const std::string& words) {
    database db;
    const sl::report report = db.load({file_of({{"v", values}})}, {.max_errors = 1});
    CHECK(report.rows_loaded == 1);
    CHECK_THAT(db.query("SELECT reason FROM _streamload.rejects WHERE line = 2"), ContainsSubstring(words));
  };
  check_second_is_bad(strings({"a", "\xFF"}), "not UTF-8");
  check_second_is_bad(lists({"0", "2", "4"}, strings({"a", "b", "\xC3", "\xA9"})), "not UTF-8");
  check_second_is_bad(json({"1", "{"}), "json");
  check_second_is_bad(decimals(arrow::decimal128(3, 0), {"999", "1000"}), "decimal(3,0)");
  check_second_is_bad(counts({0, -1}, arrow::time64(TimeUnit::MICRO)), "time of day");

  const auto as_bytes =
      read(file_of({{"v", strings({"\xFF"})}}), {}, {.columns = {{"v", {sl::type_id::binary}}}});
  CHECK(rows_of(as_bytes) == rows{{"\xFF"}});
}

}  // namespace parquet_types_test
