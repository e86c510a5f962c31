// What every store must do, run against each.

#include <cstddef>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include <streamload/core/lookahead.hpp>
#include <streamload/ops/upload.hpp>

#include "support/place.hpp"

namespace conformance_test {

using Catch::Matchers::ContainsSubstring;
using keys = std::vector<std::string>;
using support::keys_in;
using support::read_all;

support::place each_place() {
  const char* const kind = GENERATE("file", "s3", "azure", "oss");
  UNSCOPED_INFO(kind);
  return support::place(kind);
}

constexpr sl::upload_options small_parts{.part_size = 5 << 20};

TEST_CASE("patterns find their objects") {
  const support::place place = each_place();
  const sl::any_store store = place.open();
  place.put_all({"dir/one.csv", "dir/one.csv.bak", "dir/2025/a.csv", "dir/2026/b.csv", "dir/2026/x/c.csv",
                 "dirty.csv", "dir/.hidden.csv", "dir/_SUCCESS", "dir/_temporary/0/t.csv", "dir/_kept.csv"});
  CHECK(keys_in(store, "dir/one.csv") == keys{"dir/one.csv"});
  CHECK(keys_in(store, "dir/*.csv") == keys{"dir/_kept.csv", "dir/one.csv"});
  CHECK(keys_in(store, "dir/{2025,20*}/*.csv") == keys{"dir/2025/a.csv", "dir/2026/b.csv"});
  CHECK(keys_in(store, "**/[bc].csv") == keys{"dir/2026/b.csv", "dir/2026/x/c.csv"});
  CHECK(keys_in(store, "dir/.*") == keys{"dir/.hidden.csv"});
  CHECK(keys_in(store, "dir").size() == 6);
  CHECK(keys_in(store, "dir/").size() == 6);
  CHECK(keys_in(store, "").size() == 7);
  CHECK_THROWS_WITH(keys_in(store, "dir/2027/*.csv"),
                    ContainsSubstring("prefix \"dir/2027/\"") && ContainsSubstring("dir/one.csv"));
}

TEST_CASE("a Delta table's folder is refused") {
  const support::place place = each_place();
  place.put_all({"t/part.csv", "t/y=1/part.csv", "t/_delta_log/0.json"});
  for (const char* const pattern : {"t", "t/*.csv", "t/part*.csv", "t/y=*/*.csv", "*/part*.csv"})
    CHECK_THROWS_WITH(keys_in(place.open(), pattern), ContainsSubstring("Delta"));
}

TEST_CASE("a pattern may be longer than any key") {
  const support::place place = each_place();
  place.put("d/7.csv", "x");
  CHECK(keys_in(place.open(), "d/{" + support::repeated("2026-01-01,", 120) + "7}.csv") == keys{"d/7.csv"});
}

TEST_CASE("odd keys load, each once") {
  const support::place place = each_place();
  const sl::any_store store = place.open();
  keys odd{"10:00.csv", "[x].csv", "a b.csv", "a%20b.csv", "a&b=c#d?.csv", "a+b.csv", "数据.csv"};
  // MinIO keeps objects as files, so it has no such key either.
  if (place.is_remote() && place.server().dialect() != "s3") odd.insert(odd.end() - 1, "a//b.csv");
  for (const std::string& key : odd) place.put(key, key);
  CHECK(keys_in(store, "") == odd);
  for (const std::string& key : odd) CHECK(read_all(store, key) == key);
}

TEST_CASE("a listing of 1,001 objects is whole") {
  const support::place place = each_place();
  keys many;
  for (int i = 1000; i <= 2000; ++i) many.push_back(fmt::format("d/{}/{}", i / 400, i));
  place.put_all(many);
  CHECK(keys_in(place.open(), "d/*/*") == many);
  CHECK(keys_in(place.open(), "d") == many);
}

TEST_CASE("objects and ranges come back exactly", "[concurrent]") {
  const support::place place = each_place();
  const sl::any_store store = place.open({.block_size = 300'000});
  sl::runtime runtime({.threads = 3});
  for (const std::size_t size : {0U, 1U, 300'000U, 300'001U, 5'000'000U}) {
    const std::string bytes = support::numbered_bytes(size);
    place.put("k", bytes);
    CHECK((read_all(store, "k") == bytes));
    const auto bodies = runtime.run(sl::collect(sl::list(store, "k") | sl::fetch()));
    CHECK((runtime.run(support::joined(bodies.at(0).read({size / 3, size / 2}))) ==
           bytes.substr(size / 3, size / 2)));
  }
}

TEST_CASE("an object that is replaced part-way is an error, and never a mix", "[concurrent]") {
  const support::place place = each_place();
  sl::runtime runtime;
  place.put("k", std::string(20'000'000, 'a'));
  auto bodies = runtime.run(sl::collect(sl::list(place.open({.block_size = 300'000}), "k") | sl::fetch()));
  sl::lookahead ahead(std::move(bodies.at(0).blocks));
  CHECK(runtime.run(ahead.peek(1)) == "a");
  place.put("k", std::string(20'000'000, 'b'));
  const auto failure = support::error_from([&] { runtime.run(support::joined(std::move(ahead).from())); });
  CHECK(failure.kind() == sl::error_kind::changed);
}

TEST_CASE("an upload stores exactly its bytes", "[concurrent]") {
  const support::place place = each_place();
  const sl::any_store store = place.open();
  sl::runtime runtime({.threads = 3});
  const std::string key = "new/a b+数.bin";
  for (const std::size_t size : {0U, 1U, 5U << 20, (10U << 20) + 1}) {
    const std::string bytes = support::numbered_bytes(size);
    CHECK(runtime.run(support::blocks_of(bytes, 333'333) | sl::upload(store, key, small_parts)) == size);
    CHECK((read_all(store, key) == bytes));
    if (place.is_remote()) CHECK((place.server().get(place.bucket(), key) == bytes));
  }
}

sl::stream<sl::block> failing_after(std::size_t size) {
  const std::string bytes(size, 'x');
  co_yield sl::block::copy_of(bytes);
  throw sl::error(sl::error_kind::bad_data, "the producer failed");
}

TEST_CASE("an upload that fails leaves the old object, and no parts", "[concurrent]") {
  const support::place place = each_place();
  const sl::any_store store = place.open();
  place.put("k", "old");
  for (const std::size_t size : {10U, 11U << 20}) {
    CHECK_THROWS_WITH(sl::runtime().run(failing_after(size) | sl::upload(store, "k", small_parts)),
                      ContainsSubstring("the producer failed"));
  }
  CHECK(read_all(store, "{*,.*}") == "old");
  if (place.is_remote()) CHECK(place.server().unfinished_uploads(place.bucket()).empty());
}

sl::stream<sl::block> stopping_after(std::size_t size, std::stop_source stop) {
  const std::string bytes(size, 'x');
  co_yield sl::block::copy_of(bytes);
  stop.request_stop();
}

TEST_CASE("an upload that is cancelled leaves the old object, and no parts", "[concurrent]") {
  const support::place place = each_place();
  place.put("k", "old");
  const std::stop_source stop;
  const auto failure = support::error_from([&] {
    sl::runtime().run(stopping_after(11 << 20, stop) | sl::upload(place.open(), "k", small_parts),
                      {stop.get_token()});
  });
  CHECK(failure.kind() == sl::error_kind::cancelled);
  CHECK(read_all(place.open(), "{*,.*}") == "old");
  if (place.is_remote()) CHECK(place.server().unfinished_uploads(place.bucket()).empty());
}

}  // namespace conformance_test
