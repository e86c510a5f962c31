// Inputs that other loaders have been reported to get wrong, each with the table that is right.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/compress.hpp"
#include "support/database.hpp"

namespace cases_test {

using Catch::Matchers::ContainsSubstring;
using support::gzip;
using support::repeated;

struct load_case {
  std::vector<std::string> objects;
  std::string hints;
  std::string columns;  // As `name TYPE`, by name.
  std::string rows;     // Each different row in order, with its count.
};

void check_loads(const std::vector<load_case>& cases) {
  for (const load_case& each : cases) {
    INFO(sl::excerpt(each.objects.front(), 80));
    support::database db;
    db.block_size = 16 << 10;
    CHECK(db.load(each.objects, each.hints).objects_loaded == each.objects.size());
    CHECK(db.columns() == each.columns);
    CHECK(db.query("SELECT *, count(*) FROM t GROUP BY ALL ORDER BY ALL") == each.rows);
  }
}

// Past any sample, and past the first block.
std::string many(const std::string& line) { return repeated(line + '\n', 30'000); }

TEST_CASE("a late value widens its column, and a late key adds one") {
  check_loads({
      {{"n,d\n" + many("1,2024-01-01") + "2.6,2024-01-02 13:30:00"},
       "",
       "d TIMESTAMP; n DOUBLE",
       "1.0,2024-01-01 00:00:00,30000\n2.6,2024-01-02 13:30:00,1"},
      {{"p\n" + many("1.50") + "n/a"}, "", "p VARCHAR", "1.50,30000\nn/a,1"},
      {{many(R"({"o":{"x":1}})") + R"({"o":{"x":1,"y":2},"late":7})"},
       "json",
       "late BIGINT; o JSON",
       R"("{""x"":1,""y"":2}",7,1)"
       "\n"
       R"("{""x"":1}",NULL,30000)"},
      {{many(R"({"o":{"x":1}})") + R"({"o":{"x":1,"y":2},"late":7})"},
       "json&nested=flatten",
       "late BIGINT; o_x BIGINT; o_y BIGINT",
       "1,2,7,1\n1,NULL,NULL,30000"},
      {{many(R"({"v":null})") + R"({"v":4.5})"}, "json", "v DOUBLE", "4.5,1\nNULL,30000"},
      {{many(R"({"v":1.50})") + R"({"v":"2"})"}, "json", "v VARCHAR", "1.50,30000\n2,1"},
      {{many(R"({"v":[1]})") + R"({"v":2})"}, "json", "v VARCHAR", "2,1\n[1],30000"},
      {{many(R"({"ID":1})") + R"({"id":2})"}, "json", "id BIGINT; id_2 BIGINT", "1,NULL,30000\nNULL,2,1"},
      {{many("{}") + R"({"v":1})"}, "json", "v BIGINT", "1,1\nNULL,30000"},
      {{"d\n" + many("31/01/2024") + "soon"}, "", "d VARCHAR", "31/01/2024,30000\nsoon,1"},
      {{"k;v\n" + many("a;1.234.567") + "a;many"}, "", "k VARCHAR; v VARCHAR", "a,1.234.567,30000\na,many,1"},
  });
}

TEST_CASE("no value is changed to fit a type") {
  check_loads({
      {{"zip\n90210\n00501"}, "", "zip VARCHAR", "00501,1\n90210,1"},
      {{"id\n89014103211118510720\n89014103211118510721"},
       "",
       "id DECIMAL(38,0)",
       "89014103211118510720,1\n89014103211118510721,1"},
      {{R"({"id":89014103211118510720}{"id":89014103211118510721})"},
       "json",
       "id DECIMAL(38,0)",
       "89014103211118510720,1\n89014103211118510721,1"},
      {{"{\"v\":0.5}\n{\"v\":9007199254740995}"}, "json", "v DECIMAL(38,1)", "0.5,1\n9007199254740995.0,1"},
      {{"amt\n123456789012345678.91"}, "", "amt DECIMAL(38,2)", "123456789012345678.91,1"},
      {{"sku,plot\nE1234,12_10_3"}, "", "plot VARCHAR; sku VARCHAR", "E1234,12_10_3,1"},
      {{R"({"order":"42"})"}, "json", "order VARCHAR", "42,1"},
      {{"at\n2025-03-01T10:00:00Z\n2025-03-01T10:00:00+08:00"},
       "",
       "at TIMESTAMP WITH TIME ZONE",
       "2025-03-01 02:00:00+00,1\n2025-03-01 10:00:00+00,1"},
      {{"country,name\nNA,Null\n,\"\""}, "", "country VARCHAR; name VARCHAR", "NA,Null,1\nNULL,,1"},
  });
}

TEST_CASE("a date that does not exist is a bad row, never NULL") {
  support::database db;
  const std::string text = "d\n01/31/2025\n2025-02-30";
  CHECK_THROWS_WITH(db.load({text}, "columns=d:date"),
                    ContainsSubstring(R"(line 3, column "d": "2025-02-30")"));
  db.load({text}, "columns=d:date&max_errors=1");
  CHECK(db.query("FROM t") == "2025-01-31");
  CHECK(db.query("SELECT table_name, object, line, column_name, raw_text, rejected_at <= now() FROM "
                 "_streamload.rejects") == "raw.t,0.csv,3,d,2025-02-30,true");
}

TEST_CASE("stray delimiters and quotes cost no row") {
  check_loads({
      {{"note\nfirst\nleft;right"}, "", "note VARCHAR", "first,1\nleft;right,1"},
      {{"id,item\n1,12\" pipe\n2,nut\n3,6\" nail"},
       "",
       "id BIGINT; item VARCHAR",
       "1,\"12\"\" pipe\",1\n2,nut,1\n3,\"6\"\" nail\",1"},
      {{"id,t\n1,\"a \\\" b\"\n2,c\n3,\"d \\\" e\""},
       "",
       "id BIGINT; t VARCHAR",
       "1,\"a \"\" b\",1\n2,c,1\n3,\"d \"\" e\",1"},
  });
  // Too late for the sniffer to see.
  support::database db;
  CHECK_THROWS_WITH(db.load({"id,t\n" + many("0,x") + "1,\"a \\\" b\"\n2,c\n3,\"d \\\" e\""}),
                    ContainsSubstring("escape"));
}

// Not for ThreadSanitizer, which cannot see how libduckdb orders its own threads.
TEST_CASE("over many blocks, every good row is loaded and every short one rejected") {
  support::database db({.threads = GENERATE(1U, 4U)});
  db.block_size = 1000;
  std::string text = "a,b\n";
  for (int n = 1; n <= 60'001; ++n) text += std::to_string(n) + (n % 2 == 0 ? "\n" : ",x\n");
  const sl::report done = db.load({text}, "max_errors=unlimited");
  CHECK(done.rows_loaded == 30'001);
  CHECK(done.rows_rejected == 30'000);
  CHECK(db.query("SELECT count(*) FROM t WHERE a = 2 * rowid + 1 AND b = 'x'") == "30001");
  CHECK(db.query("SELECT count(*), count(DISTINCT line) FILTER (raw_text::INT = line - 1) FROM "
                 "_streamload.rejects") == "30000,30000");
}

TEST_CASE("a broken JSON line is kept with its reason") {
  support::database db;
  db.load({"{\"a\":1}\n{\"a\":\n{\"a\":3}"}, "json&max_errors=1");
  CHECK(db.query("FROM t") == "1\n3");
  CHECK(
      db.query(R"(SELECT line FROM _streamload.rejects WHERE raw_text = '{"a":' AND reason LIKE '%JSON%')") ==
      "2");
}

TEST_CASE("rejects are counted across objects, and commit only with the rows") {
  support::database db;
  const std::string one_bad = "a,b\n1,x\n2,\xE9\n";
  db.load({one_bad}, "max_errors=1");
  CHECK_THROWS_WITH(db.load({one_bad, one_bad}, "max_errors=1", {sl::incremental_strategy::append}),
                    ContainsSubstring("more than max_errors (1)"));
  CHECK(db.query("SELECT count(*), bool_and(contains(raw_text, '2,\\xe9')) FROM _streamload.rejects") ==
        "1,true");
  CHECK(db.query("FROM t") == "1,x");
}

TEST_CASE("a second reading keeps each reject once") {
  support::database db({.threads = 1});
  const sl::report done = db.load({"k,p\nshort\n" + repeated("k,1.50\n", 200'000) + "k,n/a"}, "max_errors=1");
  CHECK(done.rows_loaded == 200'001);
  CHECK(done.rows_rejected == 1);
  CHECK(db.query("SELECT line, raw_text FROM _streamload.rejects") == "2,short");
}

TEST_CASE("rejects are kept even if no row is good") {
  support::database db;
  CHECK(db.load({"{\"a\":}\n"}, "json&max_errors=1").rows_rejected == 1);
  CHECK(support::query(db.table.file, "SELECT line FROM _streamload.rejects") == "1");
}

TEST_CASE("a table is not replaced by nothing but bad rows") {
  support::database db;
  db.load({"a\n1\n"});
  CHECK_THROWS_WITH(db.load({"{\"a\":}\n"}, "json&max_errors=1", {sl::incremental_strategy::replace}),
                    ContainsSubstring("not replaced"));
  CHECK(db.query("FROM t") == "1");
}

TEST_CASE("a quote that never closes fails at the record limit, without reading on") {
  sl::runtime runtime;
  sl::counters progress;
  const std::string text = "a,b\n1,x\n2,\"open\n" + repeated("3,y\n", 8'000'000);
  const sl::error failure = support::error_from([&] {
    runtime.run(sl::collect(support::memory_objects({text}) |
                            support::stages_for("max_record_bytes=1MiB&max_errors=9")),
                {.progress = &progress});
  });
  CHECK_THAT(failure.what(), ContainsSubstring("line 3: the quote") && ContainsSubstring("max_record_bytes"));
  CHECK(progress.bytes_fetched < text.size() / 2);
}

TEST_CASE("compression goes by content, and every member is loaded") {
  for (const std::string format : {"gzip", "zstd", "bzip2", "xz"}) {
    check_loads({{{support::compressed(format, "a\n1\n") + support::compressed(format, "2\n")},
                  "",
                  "a BIGINT",
                  "1,1\n2,1"}});
  }
}

TEST_CASE("a cut stream loads no row, however many errors are allowed") {
  std::string text = "n\n";
  for (int n = 0; n < 200'000; ++n) text += std::to_string(n) + '\n';
  const std::string whole = gzip(text, 1);
  for (const std::size_t size : {whole.size() / 2, whole.size() - 8}) {
    support::database db;
    CHECK_THROWS_WITH(db.load({whole.substr(0, size)}, "max_errors=unlimited"),
                      ContainsSubstring("0.csv: the gzip stream is cut short"));
    CHECK(support::query(db.table.file, "SELECT count(*) FROM duckdb_tables()") == "0");
  }
}

struct memory_watch {
  sl::task<> write(sl::batch /*rows*/) const {
    *peak = std::max(*peak, runtime->memory().used());
    co_return;
  }
  sl::runtime* runtime;
  std::size_t* peak;
};

TEST_CASE("tiny objects that inflate far past the memory limit stay inside it", "[concurrent]") {
  constexpr std::size_t limit = 16 << 20;
  sl::runtime runtime({.threads = 4, .memory_limit = limit});
  const std::string member = gzip(repeated("1," + std::string(97, 'x') + '\n', 10'000));
  const std::vector<std::string> objects(20, gzip("a,b\n") + repeated(member, 20));
  std::size_t peak = 0;
  const sl::report done = runtime.run(support::memory_objects(objects) | support::stages_for("") |
                                      sl::sink(memory_watch{&runtime, &peak}));
  CHECK(done.rows_loaded == 4'000'000);
  // The limit stops new work; what is under way on each thread still finishes.
  CHECK(peak <= limit + limit / 2);
}

TEST_CASE("objects that differ make one table") {
  check_loads({
      {{"k,v", "k,v\nx,2.5", ""}, "", "k VARCHAR; v DOUBLE", "x,2.5,1"},
      {{"k,v"}, "", "k VARCHAR; v VARCHAR", ""},
      {{"k,v\na,1.5", "k;v\r\nb;2,5\r\n", "Title\nK\tV\nc\t3\nd\t4"},
       "",
       "k VARCHAR; v DOUBLE",
       "a,1.5,1\nb,2.5,1\nc,3.0,1\nd,4.0,1"},
      {{"d\n31/01/2024\n01/02/2024", "d\n01/31/2024\n01/02/2024"},
       "",
       "d DATE",
       "2024-01-02,1\n2024-01-31,2\n2024-02-01,1"},
  });
  std::vector<std::string> objects{"id\n1", "tax,id\n9,2"};
  do {
    support::database db({.threads = 1});
    db.load(objects);
    CHECK(db.query("SELECT id, tax FROM t ORDER BY id") == "1,NULL\n2,9");
  } while (std::ranges::next_permutation(objects).found);
}

TEST_CASE("names that are alike get a column each") {
  const std::string stem(63, 'k');
  check_loads({
      {{R"({"fee$":1,"fee%":2,"ID":3,"id":4})"},
       "json",
       "fee BIGINT; fee_2 BIGINT; id BIGINT; id_2 BIGINT",
       "1,2,3,4,1"},
      {{R"({"ID":3,"id":4})"}, "json&schema_naming=direct", "ID BIGINT; id_2 BIGINT", "3,4,1"},
      {{fmt::format(R"({{"{0}a":1,"{0}b":2}})", stem)},
       "json",
       stem + "a BIGINT; " + stem + "b BIGINT",
       "1,2,1"},
      {{"_object_id,_source_row\n7,8"},
       "source_columns",
       "_object_id_2 BIGINT; _source_key VARCHAR; _source_row BIGINT; _source_row_2 BIGINT",
       "7,8,0.csv,1,1"},
  });
}

TEST_CASE("a key that holds line breaks or terminal escapes is just a name") {
  support::database db;
  const std::string record = R"({"a\r\nb":1,"\u001b[2Jc":2,"d\u0000e":3})";
  db.load({record}, "json");
  CHECK(db.query("SELECT a_b, \"2_jc\", d_e FROM t") == "1,2,3");
  db.load({record}, "json&schema_naming=direct", {sl::incremental_strategy::replace});
  CHECK(db.query("SELECT \"a\r\nb\", \"\x1b[2Jc\", d_e FROM t") == "1,2,3");
}

}  // namespace cases_test
