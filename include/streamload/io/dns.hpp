#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <netdb.h>
#include <sys/socket.h>

#include <fmt/format.h>

#include <streamload/core/error.hpp>
#include <streamload/core/handle.hpp>
#include <streamload/core/printable.hpp>
#include <streamload/core/task.hpp>
#include <streamload/io/blocking.hpp>

namespace streamload::io {

struct address {
  sockaddr_storage bytes;
  socklen_t size;
};

/// Puts the `turn`th address first. Only those of the first one's family take turns: another may have no
/// route.
inline std::vector<address> in_turn(std::vector<address> all, std::size_t turn) {
  const auto others = std::ranges::find_if(
      all, [&](const address& each) { return each.bytes.ss_family != all.front().bytes.ss_family; });
  std::rotate(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(turn) % (others - all.begin()), others);
  return all;
}

/// The TCP addresses of one host. A store has many, each with its own share of bandwidth, and keeps changing
/// them.
class address_book {
 public:
  address_book(std::string host, std::uint16_t port) : host_(std::move(host)), port_(port) {}

  /// All of them, starting with another each time.
  task<std::vector<address>> next() {
    return blocking([this] {
      const std::lock_guard lock(mutex_);
      if (const auto now = std::chrono::steady_clock::now(); known_.empty() || now >= stale_at_) {
        known_ = resolve();
        stale_at_ = now + std::chrono::seconds(5);
      }
      return in_turn(known_, turn_++);
    });
  }

  /// For messages.
  [[nodiscard]] std::string name() const { return fmt::format("{} port {}", printable(host_), port_); }

 private:
  [[nodiscard]] std::vector<address> resolve() const {
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int status = ::getaddrinfo(host_.c_str(), std::to_string(port_).c_str(), &hints, &found);
        status != 0) {
      // A name that has been found before is not misspelled.
      throw error(status == EAI_NONAME && known_.empty() ? error_kind::store : error_kind::unavailable,
                  fmt::format("cannot find the host {}: {}; check the endpoint and the region",
                              printable(host_), ::gai_strerror(status)));
    }
    const handle<addrinfo, ::freeaddrinfo> owner(found);
    std::vector<address> all;
    for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
      std::memcpy(&all.emplace_back(address{{}, each->ai_addrlen}).bytes, each->ai_addr, each->ai_addrlen);
    }
    return all;
  }

  std::string host_;
  std::uint16_t port_;
  std::mutex mutex_;
  std::vector<address> known_;
  std::chrono::steady_clock::time_point stale_at_;
  std::size_t turn_ = 0;
};

}  // namespace streamload::io
