// The engine against faults that a real server does not make on request.

#include <algorithm>
#include <chrono>
#include <random>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scripted_server.hpp"
#include "support/stores.hpp"

namespace engine_test {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using support::reply;
using support::request;
using support::response;
using support::then;

const std::string content = support::numbered_bytes(1'000'000);

std::string page(const std::string& key, const std::string& token) {
  const std::string entry = fmt::format(
      "<Contents><Key>{}</Key><Size>{}</Size><ETag>\"v1\"</ETag></Contents>", key, content.size());
  return response(
      200,
      fmt::format("<ListBucketResult>{}<NextContinuationToken>{}</NextContinuationToken></ListBucketResult>",
                  key.empty() ? "" : entry, token));
}

bool is_listing(const request& asked) { return asked.header("range").empty(); }

std::string good_answer(const request& asked, const std::string& etag = "\"v1\"") {
  if (is_listing(asked)) return page("k", "");
  const std::string range = asked.header("range").substr(6);
  const std::size_t first = std::stoul(range);
  const std::size_t last = std::stoul(range.substr(range.find('-') + 1));
  return response(206, content.substr(first, last - first + 1),
                  {{"Content-Range", fmt::format("bytes {}/{}", range, content.size())}, {"ETag", etag}});
}

sl::store<sl::s3> store_at(const support::scripted_server& server,
                           sl::transfer_options how = {.block_size = 100'000}) {
  how.retry.first_delay = 100us;
  return sl::store<sl::s3>({.bucket = "b", .endpoint_url = server.url()}, how);
}

std::string fetch_all(const sl::any_store& store) {
  return sl::runtime({.threads = 3}).run(sl::list(store, "*") | sl::fetch() | support::contents);
}

TEST_CASE("with one request in three failing, the bytes are exactly right", "[concurrent]") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  const support::scripted_server server([&](const request& asked) -> reply {
    const std::string good = good_answer(asked);
    switch (random() % 18) {
      case 0: return {response(503, "<Error><Code>SlowDown</Code></Error>")};
      case 1: return {response(500), then::close};
      case 2: return {"", then::reset};
      case 3: return {good.substr(0, random() % good.size()), then::close};
      case 4: return {good.substr(0, random() % good.size()), then::reset};
      case 5: return {good.substr(0, random() % good.size()), then::stall};
      default: return {good};
    }
  });
  CHECK((fetch_all(store_at(server, {.block_size = 30'000, .silence = 200ms})) == content));
}

TEST_CASE("a cut reply resumes from the byte reached, pinned to the ETag, as long as it makes progress") {
  const support::scripted_server server([](const request& asked) {
    const std::string good = good_answer(asked);
    return reply{good.substr(0, good.find("\r\n\r\n") + 4 + 40'000), then::close};
  });
  CHECK((fetch_all(store_at(server, {})) == content));
  REQUIRE(server.requests().size() == 26);
  CHECK(server.requests()[2].header("range") == "bytes=40000-999999");
  CHECK(server.requests()[2].header("if-match") == "\"v1\"");
}

TEST_CASE("connections are kept, and one that the server has closed costs no retry") {
  const then next = GENERATE(then::keep_open, then::close);
  const support::scripted_server server(
      [&](const request& asked) { return reply{good_answer(asked), next}; });
  const auto store =
      store_at(server, {.block_size = 100'000, .cache_type = sl::cache_type::none, .retry = {.retries = 0}});
  CHECK((fetch_all(store) == content));
  CHECK(server.connections() == (next == then::close ? 11 : 1));
}

TEST_CASE("slow replies make ranges run in parallel", "[concurrent]") {
  const support::scripted_server server(
      [](const request& asked) { return reply{good_answer(asked), then::keep_open, 10ms}; });
  CHECK((fetch_all(store_at(server, {.block_size = 10'000})) == content));
  CHECK(server.connections() >= 8);
}

TEST_CASE("a server that ignores the range still gives the right bytes") {
  const support::scripted_server server([](const request& asked) {
    return reply{is_listing(asked) ? good_answer(asked) : response(200, content)};
  });
  CHECK((fetch_all(store_at(server)) == content));
}

TEST_CASE("a reply of no stated length must end where the object does") {
  const std::string extra = GENERATE("", "inflated");
  const support::scripted_server server([&](const request& asked) {
    return reply{is_listing(asked) ? good_answer(asked) : "HTTP/1.1 200 OK\r\n\r\n" + content + extra,
                 then::close};
  });
  if (extra.empty()) {
    CHECK((fetch_all(store_at(server)) == content));
  } else {
    CHECK_THROWS_WITH(fetch_all(store_at(server)), ContainsSubstring("more bytes than the object has"));
  }
}

TEST_CASE("a change is caught even if the server ignores If-Match") {
  const support::scripted_server server(
      [](const request& asked) { return reply{good_answer(asked, asked.index < 3 ? "\"v1\"" : "\"v2\"")}; });
  CHECK(support::error_from([&] { fetch_all(store_at(server)); }).kind() == sl::error_kind::changed);
}

TEST_CASE("folders are listed side by side, and come back in order", "[concurrent]") {
  const support::scripted_server server([](const request& asked) -> reply {
    if (const std::size_t at = asked.target.find("prefix=n%3D"); at != std::string::npos) {
      return {page("n=" + asked.target.substr(at + 11, 1) + "/k", ""), then::keep_open, 100ms};
    }
    std::string folders;
    for (int n = 0; n < 8; ++n)
      folders += fmt::format("<CommonPrefixes><Prefix>n={}/</Prefix></CommonPrefixes>", n);
    return {response(200, "<ListBucketResult>" + folders + "</ListBucketResult>")};
  });
  const auto found = sl::runtime().run(sl::collect(sl::list(store_at(server), "*/*")));
  CHECK(found.size() == 8);
  CHECK(std::ranges::is_sorted(found, {}, &sl::object::key));
  CHECK(server.connections() >= 4);
}

TEST_CASE("only the token ends a listing") {
  const support::scripted_server server([](const request& asked) {
    return reply{asked.index == 0 ? page("a", "x+/=") : asked.index == 1 ? page("", "y") : page("b", "")};
  });
  CHECK(support::keys_in(store_at(server), "*") == std::vector<std::string>{"a", "b"});
  CHECK_THAT(server.requests().at(1).target, ContainsSubstring("continuation-token=x%2B%2F%3D"));
}

TEST_CASE("a store that never recovers gives an error after its retries") {
  const support::scripted_server server([](const request&) { return reply{response(503)}; });
  CHECK_THROWS_WITH(fetch_all(store_at(server)),
                    ContainsSubstring("HTTP 503") && ContainsSubstring("tried 11 times"));
  CHECK(server.requests().size() == 11);
}

TEST_CASE("a pause that the store asks for is kept") {
  std::vector<std::chrono::steady_clock::time_point> times;
  const support::scripted_server server([&](const request& asked) {
    times.push_back(std::chrono::steady_clock::now());
    return reply{asked.index == 0 ? response(503, "", {{"x-ms-retry-after-ms", "200"}}) : good_answer(asked)};
  });
  CHECK(support::keys_in(store_at(server), "*").size() == 1);
  REQUIRE(server.requests().size() == 2);
  CHECK(times[1] - times[0] >= 200ms);
}

TEST_CASE("a pause that is longer than the time limit fails at once") {
  const support::scripted_server server(
      [](const request&) { return reply{response(429, "", {{"Retry-After", "3600"}})}; });
  CHECK_THROWS_WITH(fetch_all(store_at(server)), ContainsSubstring("asks for a pause of 3600 s"));
}

TEST_CASE("an over-long range that is answered with the whole object gives the right bytes") {
  const support::scripted_server server([](const request& asked) {
    return reply{asked.header("range").ends_with("-999999") ? response(200, content) : good_answer(asked)};
  });
  CHECK((fetch_all(store_at(server)) == content));
}

TEST_CASE("a key with an empty folder name in it is asked for as it is") {
  const support::scripted_server server([](const request& asked) {
    return reply{is_listing(asked) ? page("a//b.csv", "") : good_answer(asked)};
  });
  CHECK((support::read_all(store_at(server), "") == content));
  CHECK(server.requests().back().target == "/b/a//b.csv");
}

TEST_CASE("a redirect is not followed") {
  const support::scripted_server elsewhere([](const request& asked) { return reply{good_answer(asked)}; });
  const support::scripted_server server(
      [&](const request&) { return reply{response(307, "", {{"Location", elsewhere.url()}})}; });
  CHECK_THROWS_WITH(fetch_all(store_at(server)), ContainsSubstring("HTTP 307"));
  CHECK(elsewhere.connections() == 0);
}

}  // namespace engine_test
