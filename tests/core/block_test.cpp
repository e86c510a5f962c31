#include <catch2/catch_test_macros.hpp>

#include <streamload/core/block.hpp>
#include <streamload/core/peek.hpp>
#include <streamload/io/runtime.hpp>

#include "support/pipeline.hpp"

namespace block_test {

TEST_CASE("a slice shares its block's bytes and outlives it") {
  sl::block whole = sl::block::copy_of("hello world");
  const sl::block part = whole.slice(6, 100);
  CHECK(part.data() == whole.data() + 6);
  whole = {};
  CHECK(part.view() == "world");
}

TEST_CASE("take_at_least joins short blocks, and stops at the end") {
  sl::runtime runtime;
  auto blocks = support::blocks_of("abcde", 2);
  CHECK(runtime.run(sl::take_at_least(blocks, 3)).view() == "abcd");
  CHECK(runtime.run(sl::take_at_least(blocks, 3)).view() == "e");
}

}  // namespace block_test
