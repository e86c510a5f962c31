#include <map>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <streamload/streamload.hpp>

#include "support/gzip.hpp"
#include "support/stores.hpp"

namespace pipeline_test {

template <class Left, class Right>
concept pipeable = requires(Left left, Right right) { std::move(left) | right; };
static_assert(pipeable<sl::stream<sl::object>, decltype(sl::fetch() | sl::parse(sl::csv{}))>);
static_assert(!pipeable<sl::stream<sl::object>, decltype(sl::parse(sl::csv{}))>);
static_assert(sl::store_policy<sl::s3> && !sl::store_policy<sl::local>);
static_assert(sl::format<sl::csv> && !sl::format<int>);
static_assert(sl::destination<sl::null_sink> && !sl::destination<sl::csv>);

// Keeps every batch, as a consumer may.
struct keeping_sink {
  sl::task<> write(sl::batch rows) const {
    (*by_key)[rows.origin->key].push_back(std::move(rows));
    co_return;
  }
  std::map<std::string, std::vector<sl::batch>>* by_key;
};

struct sample {
  std::string bucket = support::minio().make_bucket();
  std::map<std::string, support::rows> rows;

  sample() {
    for (const int count : {0, 1, 50, 30'000, 40'001}) {
      const std::string key = fmt::format("{}.csv", count);
      std::string text = "n,note\r\n";
      support::rows& expected = rows[key];
      for (int n = 0; n < count; ++n) {
        text += fmt::format("{0},\"row {0}\n\"\"é\"\", and some more text\"\r\n", n);
        expected.push_back({std::to_string(n), fmt::format("row {}\n\"é\", and some more text", n)});
      }
      support::minio().put(bucket, key, count % 2 == 0 ? text : support::gzip(text));
    }
  }
};

TEST_CASE("rows from a store are the same for any threads, ranges, memory and instruction set",
          "[concurrent]") {
  static const sample objects;
  const auto [threads, block_size, memory_limit] =
      GENERATE(table<std::size_t, std::size_t, std::size_t>({{1, 5 << 20, 512 << 20},
                                                             {2, 10'007, 512 << 20},
                                                             {8, 100'000, 512 << 20},
                                                             {4, 300'000, sl::runtime::min_memory_limit}}));
  sl::runtime runtime({threads, memory_limit});
  const auto store = support::minio_store(objects.bucket, {.block_size = block_size});
  for (const sl::isa instructions : sl::supported_isas()) {
    std::map<std::string, std::vector<sl::batch>> kept;
    const sl::report done =
        runtime.run(sl::list(store, "*.csv") | sl::fetch() | sl::decompress() |
                    sl::parse(sl::csv{.instructions = instructions}) | sl::sink(keeping_sink{&kept}));
    CHECK(done.objects_listed == 5);
    CHECK(done.objects_loaded == 5);
    CHECK(done.rows_loaded == 70'052);
    CHECK(runtime.memory().used() == 0);
    for (const auto& [key, rows] : objects.rows) CHECK((support::rows_of(kept[key]) == rows));
  }
}

sl::task<std::size_t> first_batch_size(sl::stream<sl::batch> batches) {
  const auto first = co_await batches.next();
  co_return first->rows();
}

TEST_CASE("a consumer that stops early leaves nothing running", "[concurrent]") {
  const std::string bucket = support::minio().make_bucket();
  support::minio().put(bucket, "big.csv", "a,b\n" + support::repeated("1,some text\n", 3'000'000));
  const auto store = support::minio_store(bucket, {.block_size = 200'000});
  sl::runtime runtime({.threads = GENERATE(1U, 4U)});
  for (int round = 0; round < 10; ++round) {
    sl::counters progress;
    CHECK(runtime.run(sl::list(store, "big.csv") | sl::fetch() | sl::parse(sl::csv{}) | first_batch_size,
                      {.progress = &progress}) > 0);
    CHECK(progress.bytes_fetched < 36'000'000);
    CHECK(runtime.memory().used() == 0);
  }
}

}  // namespace pipeline_test
