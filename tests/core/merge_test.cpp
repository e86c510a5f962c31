#include <algorithm>
#include <atomic>
#include <chrono>
#include <numeric>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <streamload/core/merge.hpp>
#include <streamload/io/perform.hpp>
#include <streamload/io/runtime.hpp>

#include "support/pipeline.hpp"

namespace merge_test {

using namespace std::chrono_literals;

// Counts the jobs that are under way.
struct census {
  std::atomic<int> alive = 0;
  std::atomic<int> peak = 0;

  struct entry {
    explicit entry(census& all) : counts(&all) {
      const int now = ++all.alive;
      for (int peak = all.peak; peak < now && !all.peak.compare_exchange_weak(peak, now);) {
      }
    }
    ~entry() { --counts->alive; }
    census* counts;
  };
};

struct plan {
  int jobs = 0;
  int items = 0;
  std::chrono::microseconds delay{};
  std::size_t bytes = 0;
  int failing_item = -1;
};

sl::stream<int> numbers(int job, plan what, census& counts) {
  const census::entry counted(counts);
  for (int item = job * what.items; item < (job + 1) * what.items; ++item) {
    if (what.delay.count() != 0) co_await sl::sleep_for(what.delay * (item % 3));
    if (item == what.failing_item) throw sl::error(sl::error_kind::bad_data, "as planned");
    co_yield item;
  }
}

sl::stream<sl::job<int>> jobs(plan what, census& counts) {
  for (int job = 0; job < what.jobs; ++job) {
    sl::job<int> work{numbers(job, what, counts), what.bytes};
    co_yield std::move(work);
  }
}

// Each of its jobs is a merge in turn.
sl::stream<sl::job<int>> nested_jobs(int count, plan what, census& counts) {
  while (count-- != 0) {
    sl::job<int> work{sl::merge(jobs(what, counts), {.width = 4, .ordered = true}), what.bytes};
    co_yield std::move(work);
  }
}

sl::task<> read_into(sl::stream<int> items, std::vector<int>& seen) {
  for (;;) {
    const auto item = co_await items.next();
    if (!item) break;
    seen.push_back(*item);
  }
}

std::vector<int> up_to(std::size_t count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST_CASE("merge gives every item once, in order if asked", "[concurrent]") {
  const bool ordered = GENERATE(true, false);
  sl::runtime runtime({.threads = GENERATE(1U, 4U)});
  census counts;
  auto items =
      runtime.run(sl::collect(sl::merge(jobs({40, 5, 50us, 8}, counts), {.width = 8, .ordered = ordered})));
  if (!ordered) std::ranges::stable_sort(items, {}, [](int item) { return item / 5; });
  CHECK(items == up_to(200));
  CHECK(counts.peak > 1);
  CHECK(counts.peak <= 8);
  CHECK(runtime.memory().used() == 0);
}

TEST_CASE("an ordered merge gives all that comes before an error", "[concurrent]") {
  sl::runtime runtime({.threads = 4});
  census counts;
  std::vector<int> seen;
  const sl::error failure = support::error_from([&] {
    runtime.run(
        read_into(sl::merge(jobs({40, 5, 50us, 64, 102}, counts), {.width = 8, .ordered = true}), seen));
  });
  CHECK(failure.cause() == "as planned");
  CHECK(seen == up_to(102));
  CHECK(counts.alive == 0);
}

sl::task<int> alive_after_dropping(sl::stream<int> items, census& counts) {
  co_await items.next();
  items = {};
  co_return counts.alive;
}

TEST_CASE("dropping a stream cancels its waits and joins its jobs", "[concurrent]") {
  sl::runtime runtime({.threads = GENERATE(1U, 2U, 8U)});
  for (int round = 0; round < 50; ++round) {
    census counts;
    auto items = sl::merge(nested_jobs(10, {100, 3, 1h, 64}, counts), {.width = 4});
    const int alive = runtime.run(alive_after_dropping(std::move(items), counts));
    REQUIRE(alive == 0);
  }
  CHECK(runtime.memory().used() == 0);
}

sl::task<> take_one(sl::stream<int>& items) { co_await items.next(); }

TEST_CASE("a stream can be dropped outside the runtime's threads", "[concurrent]") {
  sl::runtime runtime;
  census counts;
  auto items = sl::merge(jobs({100, 3, 1h, 64}, counts), {.width = 4});
  runtime.run(take_one(items));
  items = {};
  CHECK(counts.alive == 0);
}

TEST_CASE("jobs that are each larger than the whole budget still finish", "[concurrent]") {
  sl::runtime runtime({.threads = 4, .memory_limit = sl::runtime::min_memory_limit});
  census counts;
  auto items = sl::merge(nested_jobs(6, {10, 4, 10us, 8 << 20}, counts), {.width = 4, .max_width = 64});
  const std::vector<int> all = runtime.run(sl::collect(std::move(items)));
  CHECK(all.size() == 240);
  CHECK(counts.peak == 1);
}

TEST_CASE("the width grows while jobs wait, as far as the budget allows", "[concurrent]") {
  sl::runtime runtime({.threads = 1, .memory_limit = 32 << 20});
  census counts;
  runtime.run(sl::collect(sl::merge(jobs({200, 3, 2ms, 1 << 20}, counts), {.width = 1, .max_width = 100})));
  CHECK(counts.peak > 4);
  CHECK(counts.peak <= 16);
}

}  // namespace merge_test
