#include <atomic>
#include <stop_token>
#include <thread>
#include <vector>

#include <catch2/catch_test_macros.hpp>

#include <streamload/sink/batch_feed.hpp>
#include <streamload/streamload.hpp>

#include "support/pipeline.hpp"

namespace batch_feed_test {

sl::stream<sl::batch> batches(const std::string& last_row) {
  const std::string text = "a,b\n" + support::repeated("1,x\n", 400'000);
  return support::memory_objects({text, text, text + last_row}) | sl::fetch() | sl::parse(sl::csv{});
}

void drain(sl::batch_feed& feed) {
  while (feed.next()) {
  }
}

TEST_CASE("several threads share a feed's batches, even in the smallest budget", "[concurrent]") {
  sl::runtime runtime({.threads = 3, .memory_limit = sl::runtime::min_memory_limit});
  std::atomic<std::size_t> rows = 0;
  runtime.run(sl::batch_feed::run(batches(""), [&](sl::batch_feed& feed) {
    std::vector<std::jthread> readers(3);
    for (std::jthread& each : readers) {
      each = std::jthread([&] {
        while (const auto taken = feed.next()) rows += taken->rows();
      });
    }
  }));
  CHECK(rows == 1'200'000);
  CHECK(runtime.memory().used() == 0);
}

TEST_CASE("a failure on either side, or a stop, ends both", "[concurrent]") {
  sl::runtime runtime({.threads = 3});
  std::stop_source stop;
  const auto kind_of_failure = [&](const std::string& last_row,
                                   const std::function<void(sl::batch_feed&)>& consume) {
    return support::error_from(
               [&] { runtime.run(sl::batch_feed::run(batches(last_row), consume), {stop.get_token()}); })
        .kind();
  };
  CHECK(kind_of_failure("ragged", drain) == sl::error_kind::bad_data);
  CHECK(kind_of_failure("", [](sl::batch_feed&) { throw sl::error(sl::error_kind::destination, "full"); }) ==
        sl::error_kind::destination);
  CHECK(kind_of_failure("", [&](sl::batch_feed& feed) { stop.request_stop(), drain(feed); }) ==
        sl::error_kind::cancelled);
  CHECK(runtime.memory().used() == 0);
}

}  // namespace batch_feed_test
