#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/database.hpp"
#include "support/gzip.hpp"

namespace load_test {

using Catch::Matchers::ContainsSubstring;
using support::repeated;
constexpr sl::load_options append{sl::incremental_strategy::append};
constexpr sl::load_options replace{sl::incremental_strategy::replace};

TEST_CASE("a late value that needs the early ones' text makes one second reading") {
  support::database db({.threads = GENERATE(1U, 4U)});
  // More blocks than there are threads come first, or one could see the late value in time.
  const std::string text = "p,q\n" + repeated("1.50,TRUE\n", 400'000) + "n/a,TRUE\n" +
                           repeated("2,false\n", 100'000) + "3,maybe\n";
  const sl::report done = db.load({text});
  CHECK(done.rows_loaded == 500'002);
  CHECK(done.objects_loaded == 1);
  CHECK(done.bytes_fetched == 2 * text.size());
  CHECK(db.query("SELECT p, q, count(*) FROM t GROUP BY ALL ORDER BY p") ==
        "1.50,TRUE,400000\n2,false,100000\n3,maybe,1\nn/a,TRUE,1");
}

TEST_CASE("the table does not depend on threads, block size or the order of objects") {
  const std::vector<std::string> values{"",
                                        "\"\"",
                                        "7",
                                        "-12",
                                        "1.50",
                                        "1e-7",
                                        "0.10000000000000001",
                                        "9007199254740995",
                                        "007",
                                        "123456789012345678.91",
                                        "true",
                                        "2024-01-01",
                                        "2024-01-01T10:00:00",
                                        "2024-01-01T10:00:00Z",
                                        "x"};
  std::mt19937 random(1);
  // Each column changes its kind of value from object to object.
  std::string header = "k";
  std::vector<std::string> bodies(3);
  for (std::size_t a = 0; a < values.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      header += fmt::format(",c{}_{}", a, b);
      for (std::size_t i = 0; i < 3; ++i)
        bodies[i] += ',' + values[std::array{a, b, random() % 2 == 0 ? a : random() % values.size()}[i]];
    }
  }
  for (std::size_t i = 0; i < 3; ++i) bodies[i] = repeated(std::to_string(i) + bodies[i] + '\n', 50);
  const auto describe = [](const support::database& db) {
    return db.types() + db.query("SELECT *, count(*) FROM t GROUP BY ALL ORDER BY k");
  };

  support::database at_once;
  at_once.load({header + '\n' + bodies[0] + bodies[1] + bodies[2]});
  for (std::string& each : bodies) each.insert(0, header + '\n');
  std::ranges::sort(bodies);
  do {
    support::database db({.threads = 1 + random() % 4});
    db.block_size = 100 + random() % 1000;
    db.load(bodies);
    REQUIRE(describe(db) == describe(at_once));
  } while (std::ranges::next_permutation(bodies).found);
}

TEST_CASE("a type can change twice, with several of DuckDB's row groups in between") {
  support::database db({.threads = GENERATE(1U, 4U)});
  const std::string part = repeated("k,1\n", 400'000);
  const std::vector<std::string> objects(GENERATE(1U, 2U),
                                         "k,v\n" + part + "k,0.5\n" + part + "k,9007199254740995\n" + part);
  db.load(objects);
  CHECK(db.query(fmt::format("SELECT v, count(*) // {} FROM t GROUP BY v ORDER BY v", objects.size())) ==
        "0.5,1\n1.0,1200000\n9007199254740995.0,1");
}

TEST_CASE("a second load must say what is to become of the rows that are there") {
  support::database db;
  db.load({"zip\nx\n"});
  CHECK_THROWS_WITH(db.load({"zip\nx\n"}), ContainsSubstring("--incremental-strategy"));
  db.load({"zip\n1.50\n"}, "", append);
  CHECK(db.query("FROM t") == "x\n1.50");
  db.load({"other\n5\n"}, "", replace);
  CHECK(db.query("SELECT other FROM t") == "5");
}

TEST_CASE("a failure leaves the table as it was") {
  support::database db;
  db.load({"a,b\n0,old\n"});
  const std::string good = "a,b\n" + repeated("1,new\n", 300'000);
  const std::string bad = GENERATE_REF(good + "2\n", support::gzip(good).substr(0, 1000));
  const sl::load_options options = GENERATE(append, replace);
  CHECK(support::error_from([&] { db.load({good, bad, good}, "", options); }).where().object == "1.csv");
  CHECK_THROWS_WITH(db.load({""}, "", replace), ContainsSubstring("empty"));
  CHECK(db.query("FROM t") == "0,old");
}

}  // namespace load_test
