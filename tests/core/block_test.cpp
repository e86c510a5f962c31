#include <catch2/catch_test_macros.hpp>

#include <streamload/core/block.hpp>
#include <streamload/core/lookahead.hpp>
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

TEST_CASE("a lookahead shows the start across blocks, and gives the stream back") {
  sl::runtime runtime;
  sl::lookahead ahead(support::blocks_of("abcdefg", 2));
  CHECK(runtime.run(ahead.peek(1)) == "a");
  CHECK(runtime.run(ahead.peek(5)) == "abcde");
  const std::string rest = runtime.run(support::joined(std::move(ahead).from(3)));
  CHECK(rest == "defg");

  sl::lookahead brief(support::blocks_of("abc", 2));
  CHECK(runtime.run(brief.peek(100)) == "abc");
}

}  // namespace block_test
