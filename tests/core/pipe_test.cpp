#include <memory>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>

#include <streamload/core/pipe.hpp>
#include <streamload/io/runtime.hpp>

#include "support/pipeline.hpp"

namespace pipe_test {

sl::stream<int> count_to(int last, int& reached) {
  for (reached = 1; reached <= last; ++reached) co_yield reached;
}

sl::stream<int> scaled(sl::stream<int> numbers, int factor) {
  for (;;) {
    const auto number = co_await numbers.next();
    if (!number) break;
    co_yield *number* factor;
  }
}

sl::stream<int> doubled(sl::stream<int> numbers) { return scaled(std::move(numbers), 2); }

sl::task<long> sum(sl::stream<int> numbers) {
  long total = 0;
  for (const int each : co_await sl::collect(std::move(numbers))) total += each;
  co_return total;
}

template <class Left, class Right>
concept pipeable = requires(Left left, Right right) { std::move(left) | right; };
static_assert(pipeable<sl::stream<int>, decltype(&doubled)>);
static_assert(!pipeable<sl::stream<std::string>, decltype(&doubled)>);

TEST_CASE("plain coroutines pipe, and do nothing until they are run") {
  sl::runtime runtime;
  int reached = 0;
  auto pipeline = count_to(3, reached) | doubled | doubled | sum;
  CHECK(reached == 0);
  const long total = runtime.run(std::move(pipeline));
  CHECK(total == 24);
}

TEST_CASE("stages join ahead of their input and can be used again") {
  sl::runtime runtime;
  const auto stages = sl::stage{[](sl::stream<int> in) { return scaled(std::move(in), 5); }} | doubled;
  CHECK(runtime.run(sl::stream_of<int>({1, 2}) | stages | sum) == 30);
  CHECK(runtime.run(sl::stream_of<int>({4}) | stages | sum) == 40);
}

TEST_CASE("an operator's captures live as long as its stream") {
  sl::runtime runtime;
  auto captured = std::make_shared<int>(3);
  const std::weak_ptr<int> watch = captured;
  auto pipeline = sl::stream_of<int>({1}) | [factor = std::move(captured)](sl::stream<int> in) {
    return scaled(std::move(in), *factor);
  };
  CHECK_FALSE(watch.expired());
  const long total = runtime.run(sum(std::move(pipeline)));
  CHECK(total == 3);
  CHECK(watch.expired());
}

TEST_CASE("a million items that never wait do not grow the stack") {
  sl::runtime runtime;
  int reached = 0;
  CHECK(runtime.run(count_to(1'000'000, reached) | doubled | sum) == 1'000'001'000'000);
}

}  // namespace pipe_test
