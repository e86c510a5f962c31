#include <cstddef>
#include <memory>
#include <vector>

#include <catch2/catch_test_macros.hpp>

#include <streamload/http/server.hpp>
#include <streamload/io/runtime.hpp>

#include "support/minio.hpp"
#include "support/pipeline.hpp"

namespace server_test {

using namespace std::chrono_literals;

sl::task<bool> resumes(sl::http::server& server, const sl::http::tls_context& tls,
                       sl::http::request request) {
  const std::unique_ptr<sl::http::connection> line = co_await server.connect(&tls, 10s);
  co_await line->send(request);
  co_await line->await_head(0);
  co_return line->link().resumed_tls();
}

TEST_CASE("later connections resume the first one's TLS session, although it was dropped") {
  const sl::http::request request = sl::http::request_for(support::minio().endpoint_url);
  const sl::http::tls_context tls(support::minio().ca_file);
  sl::runtime runtime;
  sl::http::server server(request.origin);
  for (const bool expected : {false, true, true})
    CHECK(runtime.run(resumes(server, tls, request)) == expected);
}

TEST_CASE("a host's addresses take turns, as far as they are of the first one's family") {
  const auto address = [](sa_family_t family, socklen_t mark) {
    sl::io::address made{{}, mark};
    made.bytes.ss_family = family;
    return made;
  };
  const std::vector all{address(AF_INET, 1), address(AF_INET, 2), address(AF_INET6, 3)};
  std::vector<socklen_t> firsts;
  for (std::size_t turn = 0; turn < 4; ++turn) firsts.push_back(sl::io::in_turn(all, turn).front().size);
  CHECK(firsts == std::vector<socklen_t>{1, 2, 1, 2});
}

}  // namespace server_test
