#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <streamload/http/reply_parser.hpp>

#include "support/pipeline.hpp"

namespace reply_parser_test {

std::string feed(sl::http::reply_parser& parser, const std::string& wire, std::size_t step) {
  std::string body;
  for (std::size_t at = 0; at < wire.size(); at += step) {
    parser.feed(sl::block::copy_of(parser.unread() + wire.substr(at, step)));
    for (sl::block piece = parser.take_body(); !piece.empty(); piece = parser.take_body())
      body += piece.view();
  }
  return body;
}

TEST_CASE("a reply reads the same wherever it is cut") {
  const std::string wire =
      GENERATE("HTTP/1.1 206 Partial\r\nETag: \"x\"\r\nContent-Length: 11\r\n\r\nhello world",
               "HTTP/1.1 206 Partial\r\nETag: \"x\"\r\nTransfer-Encoding: "
               "chunked\r\n\r\n5\r\nhello\r\n6;e=1\r\n world\r\n0\r\n\r\n");
  for (std::size_t step = 1; step <= wire.size(); ++step) {
    sl::http::reply_parser parser(false);
    REQUIRE(feed(parser, wire, step) == "hello world");
    REQUIRE(parser.keeps_alive());
    REQUIRE(parser.head().status == 206);
    REQUIRE(parser.head().header("etag") == "\"x\"");
  }
}

TEST_CASE("the body is a slice of the input") {
  sl::http::reply_parser parser(false);
  const sl::block wire = sl::block::copy_of("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi");
  parser.feed(wire);
  CHECK(parser.take_body().data() == wire.data() + wire.size() - 2);
}

TEST_CASE("the end of the connection ends only a body of no stated length") {
  sl::http::reply_parser open_ended(false);
  CHECK(feed(open_ended, "HTTP/1.1 200 OK\r\n\r\nabc", 4) == "abc");
  open_ended.feed_end();
  CHECK(open_ended.done());
  CHECK_FALSE(open_ended.keeps_alive());

  sl::http::reply_parser cut(false);
  feed(cut, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc", 4);
  CHECK(support::error_from([&] { cut.feed_end(); }).kind() == sl::error_kind::unavailable);
}

TEST_CASE("headers over the limit are refused") {
  sl::http::reply_parser parser(false);
  const std::string wire = "HTTP/1.1 200 OK\r\n" + support::repeated("X-Pad: 0123456789\r\n", 4000);
  const std::size_t step = GENERATE(1000U, 100000U);
  CHECK(support::error_from([&] { feed(parser, wire, step); }).kind() == sl::error_kind::limit);
}

}  // namespace reply_parser_test
