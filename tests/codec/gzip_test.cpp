#include <random>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <streamload/codec/detect.hpp>
#include <streamload/io/runtime.hpp>

#include "support/gzip.hpp"
#include "support/pipeline.hpp"

namespace gzip_test {

using Catch::Matchers::ContainsSubstring;
using support::gzip;
using namespace std::string_literals;

std::string content_of(const std::string& stored, std::size_t block_size) {
  static sl::runtime runtime;
  return runtime.run(support::joined(sl::decompressed(support::blocks_of(stored, block_size))));
}

// With the extra field, name and comment that gzip(1) and bgzip write.
std::string with_full_header(std::string member) {
  member[3] = 0x1C;
  return member.insert(10, "\x06\0BC\x02\0xyname.csv\0a comment\0"s);
}

TEST_CASE("every member is read, wherever the input is cut") {
  const std::string stored =
      gzip("a\n1\n") + gzip("") + with_full_header(gzip("2\n")) + gzip("3\n", 0) + "\0\0\0"s;
  for (std::size_t size = 1; size <= stored.size(); ++size)
    REQUIRE(content_of(stored, size) == "a\n1\n2\n3\n");
}

TEST_CASE("members of any size come back whole") {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::string plain;
    std::string stored;
    for (int member = 0; member < 4; ++member) {
      std::string part(member == 0 ? sl::preferred_block_bytes : random() % 300'000, 'x');
      for (std::size_t i = 0; i < part.size(); i += 1 + random() % 20) part[i] = static_cast<char>(random());
      plain += part;
      stored += gzip(part, 1);
    }
    REQUIRE((content_of(stored, 1 + random() % 70'000) == plain));
  }
}

TEST_CASE("what is not gzip passes through") {
  for (const std::string text : {"", "\x1f", "a,b\n1,2\n"}) CHECK(content_of(text, 1) == text);
}

TEST_CASE("a stream that is cut anywhere is an error") {
  const std::string stored = gzip(support::repeated("some,text\n", 100));
  for (std::size_t size = 2; size < stored.size(); ++size) {
    REQUIRE_THROWS_WITH(content_of(stored.substr(0, size), 7), ContainsSubstring("cut short"));
    REQUIRE_THROWS_WITH(content_of(stored + stored.substr(0, size - 1), 64), ContainsSubstring("cut short"));
  }
}

TEST_CASE("a wrong checksum or length, or bytes after the end, is an error") {
  const std::string stored = gzip("a,b\n1,2\n");
  for (std::size_t back = 1; back <= 8; ++back) {
    std::string damaged = stored;
    damaged[stored.size() - back] ^= 1;
    CHECK_THROWS_WITH(content_of(damaged, 5), ContainsSubstring("checksum"));
  }
  CHECK_THROWS_WITH(content_of(stored + "3,4\n", 100), ContainsSubstring("not gzip"));
}

}  // namespace gzip_test
