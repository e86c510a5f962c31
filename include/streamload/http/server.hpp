#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/error.hpp>
#include <streamload/core/task.hpp>
#include <streamload/http/connection.hpp>
#include <streamload/http/message.hpp>
#include <streamload/http/proxy.hpp>
#include <streamload/http/tls_context.hpp>
#include <streamload/http/transport.hpp>
#include <streamload/http/url.hpp>
#include <streamload/io/dns.hpp>
#include <streamload/io/socket.hpp>

namespace streamload::http {

/// The way to one server, and the connections to it that are idle. Any number of strands may share it.
class server {
 public:
  explicit server(origin where)
      : origin_(std::move(where)),
        proxy_(proxy_for(origin_)),
        addresses_(first_hop().host, first_hop().port) {}

  /// `tls` is needed only for HTTPS.
  task<std::unique_ptr<connection>> connect(const tls_context* tls, io::duration silence) {
    io::socket socket = co_await io::socket::connect(addresses_, silence);
    auto line = std::make_unique<connection>(transport(std::move(socket)));
    if (proxy_) co_await open_tunnel(*line);
    was_reached_ = true;
    if (origin_.tls) co_await line->link().start_tls(*tls, origin_.host, ticket_);
    co_return line;
  }

  [[nodiscard]] bool was_reached() const noexcept { return was_reached_; }

  /// The most recently used, which is the least likely to have been closed.
  std::unique_ptr<connection> take_idle() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<connection> line = std::move(idle_.back());
    idle_.pop_back();
    return line;
  }

  void keep(std::unique_ptr<connection> line) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(line));
  }

  void forget_idle() {
    const std::lock_guard lock(mutex_);
    idle_.clear();
  }

 private:
  [[nodiscard]] const origin& first_hop() const { return proxy_ ? proxy_->origin : origin_; }

  task<> open_tunnel(connection& line) const {
    const request tunnel = proxy_.value().tunnel_to(origin_);
    co_await line.send(tunnel);
    co_await line.await_head(0);
    const reply_head head = line.head();
    if (head.status / 100 == 2) co_return;
    throw error(
        head.status >= 500 ? error_kind::unavailable : error_kind::store,
        fmt::format("the proxy at {} will not connect to {} (HTTP {}); check HTTPS_PROXY{} and NO_PROXY",
                    addresses_.name(), origin_.authority(), head.status,
                    head.status == 407 ? ", its user and password," : ""));
  }

  origin origin_;
  std::optional<proxy> proxy_;
  io::address_book addresses_;
  tls_ticket ticket_;
  std::atomic<bool> was_reached_ = false;
  std::mutex mutex_;
  std::vector<std::unique_ptr<connection>> idle_;
};

}  // namespace streamload::http
