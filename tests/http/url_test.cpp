#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <streamload/http/message.hpp>
#include <streamload/http/url.hpp>

#include "support/pipeline.hpp"

namespace url_test {

using namespace sl::http;
using sl::percent_decode;
using sl::percent_encode;

TEST_CASE("an endpoint is a host or a URL") {
  CHECK(parse_endpoint("Minio.internal").origin == origin{true, "minio.internal", 443});
  CHECK(parse_endpoint("http://127.0.0.1:9000/").origin == origin{false, "127.0.0.1", 9000});
  CHECK(parse_endpoint("https://[::1]:9000/a b/").origin.authority() == "[::1]:9000");
  CHECK(parse_endpoint("https://[::1]:9000/a b/").path == "/a%20b");
  CHECK_THROWS_AS(parse_endpoint(GENERATE("", "ftp://h", "h:0", "h:99999", "u:p@h", "h\r\nX: y", "h/?a=b")),
                  sl::error);
}

TEST_CASE("percent-encoding") {
  CHECK(percent_encode("a b+é/~", "/") == "a%20b%2B%C3%A9/~");
  CHECK(percent_decode("a%20b+%c3%A9%zz100%2") == "a b+é%zz100%2");
  CHECK(percent_decode("%41") == "A");
}

TEST_CASE("a value cannot add a header") {
  CHECK_THROWS_AS(serialize({.origin = {.host = "h"}, .headers = {{"if-match", "x\r\nevil: 1"}}}), sl::error);
}

}  // namespace url_test
