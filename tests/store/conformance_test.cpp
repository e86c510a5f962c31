// What every store must do, run against each.

#include <string>
#include <vector>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <streamload/core/lookahead.hpp>
#include <streamload/store/local.hpp>

#include "support/stores.hpp"
#include "support/temp_dir.hpp"

namespace conformance_test {

using Catch::Matchers::ContainsSubstring;
using keys = std::vector<std::string>;
using support::keys_in;

struct files {
  support::temp_dir folder;
  sl::store<sl::local> store{{.root = folder.path()}};

  void put(const std::string& key, const std::string& bytes) { folder.write(key, bytes); }
  void put_all(const keys& names) {
    for (const std::string& key : names) put(key, key);
  }
};

struct minio {
  std::string bucket = support::minio().make_bucket();
  sl::store<sl::s3> store = support::minio_store(bucket, {.block_size = 300'000});

  void put(const std::string& key, const std::string& bytes) const {
    support::minio().put(bucket, key, bytes);
  }
  void put_all(const keys& names) const {
    files staged;
    staged.put_all(names);
    support::minio().put_folder(bucket, "", staged.folder.path());
  }
};

TEMPLATE_TEST_CASE("patterns find their objects", "", files, minio) {
  TestType place;
  place.put_all({"dir/one.csv", "dir/one.csv.bak", "dir/2025/a.csv", "dir/2026/b.csv", "dir/2026/x/c.csv",
                 "dirty.csv", "dir/.hidden.csv", "dir/_SUCCESS", "dir/_temporary/0/t.csv", "dir/_kept.csv"});
  CHECK(keys_in(place.store, "dir/one.csv") == keys{"dir/one.csv"});
  CHECK(keys_in(place.store, "dir/*.csv") == keys{"dir/_kept.csv", "dir/one.csv"});
  CHECK(keys_in(place.store, "dir/{2025,20*}/*.csv") == keys{"dir/2025/a.csv", "dir/2026/b.csv"});
  CHECK(keys_in(place.store, "**/[bc].csv") == keys{"dir/2026/b.csv", "dir/2026/x/c.csv"});
  CHECK(keys_in(place.store, "dir/.*") == keys{"dir/.hidden.csv"});
  CHECK(keys_in(place.store, "dir").size() == 6);
  CHECK(keys_in(place.store, "dir/").size() == 6);
  CHECK(keys_in(place.store, "").size() == 7);
  CHECK_THROWS_WITH(keys_in(place.store, "dir/2027/*.csv"),
                    ContainsSubstring("prefix \"dir/2027/\"") && ContainsSubstring("dir/one.csv"));
}

TEMPLATE_TEST_CASE("a Delta table's folder is refused", "", files, minio) {
  TestType place;
  place.put_all({"t/part.csv", "t/_delta_log/0.json"});
  CHECK_THROWS_WITH(keys_in(place.store, GENERATE("t", "t/*.csv")), ContainsSubstring("Delta"));
}

TEMPLATE_TEST_CASE("odd keys load, each once", "", files, minio) {
  TestType place;
  const keys odd{"10:00.csv", "[x].csv", "a b.csv", "a%20b.csv", "a&b=c#d?.csv", "a+b.csv", "数据.csv"};
  for (const std::string& key : odd) place.put(key, key);
  CHECK(keys_in(place.store, "*") == odd);
  sl::runtime runtime;
  for (const std::string& key : odd)
    CHECK(runtime.run(sl::list(place.store, key) | sl::fetch() | support::contents) == key);
}

TEMPLATE_TEST_CASE("a listing of several pages is whole", "", files, minio) {
  TestType place;
  keys many;
  for (int i = 1000; i <= 2000; ++i) many.push_back("d/" + std::to_string(i));
  place.put_all(many);
  CHECK(keys_in(place.store, "d/*") == many);
}

TEMPLATE_TEST_CASE("objects and ranges come back exactly", "[concurrent]", files, minio) {
  TestType place;
  sl::runtime runtime({.threads = 3});
  for (const std::size_t size : {0U, 1U, 300'000U, 300'001U, 5'000'000U}) {
    const std::string bytes = support::numbered_bytes(size);
    place.put("k", bytes);
    CHECK((runtime.run(sl::list(place.store, "k") | sl::fetch() | support::contents) == bytes));
    const auto bodies = runtime.run(sl::collect(sl::list(place.store, "k") | sl::fetch()));
    CHECK((runtime.run(support::joined(bodies.at(0).read({size / 3, size / 2}))) ==
           bytes.substr(size / 3, size / 2)));
  }
}

TEMPLATE_TEST_CASE("an object that is replaced part-way is an error, and never a mix", "[concurrent]", files,
                   minio) {
  TestType place;
  sl::runtime runtime;
  place.put("k", std::string(20'000'000, 'a'));
  auto bodies = runtime.run(sl::collect(sl::list(place.store, "k") | sl::fetch()));
  sl::lookahead ahead(std::move(bodies.at(0).blocks));
  CHECK(runtime.run(ahead.peek(1)) == "a");
  place.put("k", std::string(20'000'000, 'b'));
  const auto failure = support::error_from([&] { runtime.run(support::joined(std::move(ahead).from())); });
  CHECK(failure.kind() == sl::error_kind::changed);
}

}  // namespace conformance_test
