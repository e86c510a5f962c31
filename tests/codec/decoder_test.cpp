#include <random>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <streamload/codec/detect.hpp>
#include <streamload/codec/encoding.hpp>
#include <streamload/io/runtime.hpp>

#include "support/compress.hpp"
#include "support/pipeline.hpp"

namespace decoder_test {

using Catch::Matchers::ContainsSubstring;
using support::compressed;
using support::gzip;
using support::repeated;
using namespace std::string_literals;

sl::runtime& shared_runtime() {
  static sl::runtime runtime;
  return runtime;
}

std::string content_of(const std::string& stored, std::size_t block_size) {
  return shared_runtime().run(support::joined(sl::decompressed(support::blocks_of(stored, block_size))));
}

std::string text_of(const std::string& stored, const std::string& encoding, std::size_t block_size) {
  auto text = shared_runtime().run(sl::as_utf8(support::blocks_of(stored, block_size), encoding));
  return shared_runtime().run(support::joined(std::move(text)));
}

auto every_format() { return Catch::Generators::values<std::string>({"gzip", "zstd", "bzip2", "xz"}); }

void check_at_every_block_size(const std::string& stored, const std::string& content) {
  for (std::size_t size = 1; size <= stored.size(); ++size) REQUIRE(content_of(stored, size) == content);
}

TEST_CASE("every member is read, wherever the input is cut") {
  const std::string format = GENERATE(every_format());
  CAPTURE(format);
  check_at_every_block_size(compressed(format, "a\n1\n") + compressed(format, "") + compressed(format, "2\n"),
                            "a\n1\n2\n");
  check_at_every_block_size(compressed(format, ""), "");
}

TEST_CASE("what writers put around the data is passed over") {
  // The extra field, name and comment that gzip(1) and bgzip write.
  std::string named = gzip("1\n");
  named[3] = 0x1C;
  named.insert(10, "\x06\0BC\x02\0xyname.csv\0a comment\0"s);
  check_at_every_block_size(named + gzip("2\n", 0) + "\0\0\0"s, "1\n2\n");

  const std::string skippable_frame = "\x50\x2A\x4D\x18\x02\0\0\0xy"s;
  check_at_every_block_size(skippable_frame + support::zstd("1\n") + skippable_frame, "1\n");
  check_at_every_block_size(support::xz("1\n") + "\0\0\0\0"s + support::xz("2\n"), "1\n2\n");
}

TEST_CASE("members of any size come back whole") {
  const std::string format = GENERATE(every_format());
  CAPTURE(format);
  std::mt19937 random(1);
  for (int round = 0; round < 4; ++round) {
    std::string plain;
    std::string stored;
    // The first ends just where a block of output does.
    for (int member = 0; member <= round; ++member) {
      std::string part(member == 0 ? sl::preferred_block_bytes : random() % 300'000, 'x');
      for (std::size_t i = 0; i < part.size(); i += 1 + random() % 20) part[i] = static_cast<char>(random());
      plain += part;
      stored += compressed(format, part);
    }
    for (int cut = 0; cut < 4; ++cut) REQUIRE((content_of(stored, 1 + random() % 70'000) == plain));
  }
  const std::string blank(5 * sl::preferred_block_bytes, ' ');
  CHECK((content_of(compressed(format, blank), 1000) == blank));
}

TEST_CASE("what is not compressed passes through") {
  for (const std::string text : {"", "\x1f", "a,b\n1,2\n", "BZh,BZh9\n1,2\n"})
    CHECK(content_of(text, 1) == text);
}

TEST_CASE("a stream that is cut anywhere after its mark is an error") {
  const auto [format, mark_size] =
      GENERATE(table<std::string, std::size_t>({{"gzip", 2}, {"zstd", 4}, {"bzip2", 5}, {"xz", 5}}));
  const std::string stored = compressed(format, repeated("some,text\n", 100));
  for (std::size_t size = 1; size < stored.size(); ++size) {
    CAPTURE(format, size);
    if (size >= mark_size)
      CHECK_THROWS_WITH(content_of(stored.substr(0, size), 7), ContainsSubstring("cut short"));
    CHECK_THROWS_WITH(content_of(stored + stored.substr(0, size), 64), ContainsSubstring("cut short"));
  }
}

TEST_CASE("a flipped bit is an error, or changes nothing") {
  const std::string format = GENERATE(every_format());
  const std::string plain = "a,b\n1,some text\n2,some more text\n";
  const std::string stored = compressed(format, plain);
  for (std::size_t bit = 80; bit < 8 * stored.size(); ++bit) {
    std::string damaged = stored;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    CAPTURE(format, bit);
    try {
      const std::string content = content_of(damaged, 5);
      REQUIRE(content == plain);
    } catch (const sl::error& failure) {
      REQUIRE_THAT(failure.what(), ContainsSubstring("the " + format + " stream"));
    }
  }
  CHECK_THROWS_WITH(content_of(stored + repeated("3,4\n", 5), 100), ContainsSubstring("corrupt"));
}

TEST_CASE("gzip's checksum and length are both checked") {
  const std::string stored = gzip("a,b\n1,2\n");
  for (std::size_t back = 1; back <= 8; ++back) {
    std::string damaged = stored;
    damaged[stored.size() - back] ^= 1;
    CHECK_THROWS_WITH(content_of(damaged, 5), ContainsSubstring("checksum"));
  }
}

TEST_CASE("text becomes UTF-8 by its byte-order mark, or else by the encoding given") {
  const auto [stored, encoding, text] = GENERATE(table<std::string, std::string, std::string>({
      {"\xEF\xBB\xBFé", "", "é"},
      {"\xEF\xBB\xBFé", "cp1252", "é"},
      {"\xFF\xFEz\0\xE9\0\x3D\xD8\x00\xDE"s, "", "zé😀"},
      {"\xFE\xFF\0z\0\xE9\xD8\x3D\xDE\x00"s, "", "zé😀"},
      {"\xFF\xFE\0\0z\0\0\0\x00\xF6\x01\0"s, "", "z😀"},
      {"\0\0\xFE\xFF\0\0\0z"s, "", "z"},
      {"z\0\xE9\0"s, "utf-16le", "zé"},
      {"\x80 \xE9", "cp1252", "€ é"},
      {"\x93\xFA\x96\x7B,z", "shift_jis", "日本,z"},
      // These converters hold a letter back, in case an accent follows.
      {"Vi\xEAt", "cp1258", "Viêt"},
      {"\xF9\xEC\xE5\xED", "cp1255", "שלום"},
      {"\xFF\xFE", "", ""},
  }));
  for (std::size_t size = 1; size <= stored.size(); ++size) CHECK(text_of(stored, encoding, size) == text);
}

TEST_CASE("text that grows past a block comes out whole") {
  CHECK((text_of(repeated("z\x80", 400'000), "cp1252", 100'001) == repeated("z€", 400'000)));
}

TEST_CASE("bytes that are not text in the encoding are an error with their place") {
  const auto [stored, encoding, message] = GENERATE(table<std::string, std::string, std::string>({
      {"a\nb\n\x81", "cp1252", "line 3: the bytes at offset 4 are not cp1252"},
      {"a\0\n\0b"s, "utf-16le", "line 2: the bytes at offset 4"},
      {"\xFF\xFE\x3D\xD8z\0"s, "", "are not UTF-16LE"},
      {"a\0,\0b\0"s, "", "#encoding=utf-16le"},
      {"PK\x03\x04rest", "", "zip archive"},
      {"a", "klingon", "encoding is not one that iconv knows"},
      {"a\x81", "cp1252//IGNORE", "encoding is not one that iconv knows"},
  }));
  for (const std::size_t size : {1U, 100U})
    CHECK_THROWS_WITH(text_of(stored, encoding, size), ContainsSubstring(message));
}

}  // namespace decoder_test
