#pragma once

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <fmt/format.h>

#include <streamload/core/error.hpp>
#include <streamload/core/task.hpp>
#include <streamload/io/descriptor.hpp>
#include <streamload/io/dns.hpp>
#include <streamload/io/perform.hpp>

namespace streamload::io {

/// The other side was silent for too long. The connection can still be waited on again.
class timed_out : public error {
 public:
  explicit timed_out(duration silence)
      : error(error_kind::unavailable, fmt::format("the server was silent for {:.3g} s",
                                                   std::chrono::duration<double>(silence).count())) {}
};

/// A TCP connection. Each call throws `timed_out` after `silence` without progress.
class socket {
 public:
  /// Connects to the first of the host's addresses that answers.
  static task<socket> connect(address_book& host, duration silence) {
    const std::vector<address> addresses = co_await host.next();
    int failure = 0;
    for (const address& each : addresses) {
      socket attempt(
          descriptor(::socket(each.bytes.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)),
          silence / std::ssize(addresses));
      failure = co_await attempt.reach(each);
      attempt.set_silence(silence);
      if (failure == 0) co_return std::move(attempt);
    }
    throw error(error_kind::unavailable,
                fmt::format("cannot connect to {}: {}", host.name(), errno_text(failure)));
  }

  void set_silence(duration silence) noexcept { silence_ = silence; }

  task<> send(std::string_view bytes) {
    while (!bytes.empty()) {
      const operation op = make(operation::kind::send, const_cast<char*>(bytes.data()), bytes.size());
      const int result = co_await perform(op);
      bytes.remove_prefix(checked(result));
    }
  }

  /// Receives some bytes; none at the end of the stream.
  ///
  /// `expected` bytes are known to be on their way. Waking only when they are here, and not for each
  /// packet, saves most of the system calls and context switches of a download.
  task<std::size_t> receive(std::span<char> into, std::uint64_t expected) {
    set_low_water(static_cast<int>(std::clamp<std::uint64_t>(expected, 1, into.size())));
    const auto kind = low_water_ > 1 ? operation::kind::receive_when_ready : operation::kind::receive;
    const operation op = make(kind, into.data(), into.size());
    int result = co_await perform(op);
    if (result == -ETIMEDOUT) {
      // Bytes below the mark show a connection that is slow, not silent.
      const auto trickled = ::recv(fd_.get(), into.data(), into.size(), MSG_DONTWAIT);
      if (trickled > 0) result = static_cast<int>(trickled);
    }
    co_return checked(result);
  }

 private:
  socket(descriptor fd, duration silence) : fd_(std::move(fd)), silence_(silence) {}

  // Gives an `errno` value.
  task<int> reach(const address& server) {
    if (!fd_) co_return errno;
    set_option(IPPROTO_TCP, TCP_NODELAY, 1);
    if (::connect(fd_.get(), reinterpret_cast<const sockaddr*>(&server.bytes), server.size) != 0 &&
        errno != EINPROGRESS)
      co_return errno;
    const operation op = make(operation::kind::await_writable, nullptr, 0);
    const int result = co_await perform(op);
    int failure = -result;
    socklen_t size = sizeof failure;
    if (result >= 0) ::getsockopt(fd_.get(), SOL_SOCKET, SO_ERROR, &failure, &size);
    co_return failure;
  }

  [[nodiscard]] operation make(operation::kind what, char* data, std::size_t size) const {
    return {.what = what, .fd = fd_.get(), .data = data, .size = size, .timeout = silence_};
  }

  [[nodiscard]] std::size_t checked(int result) const {
    if (result >= 0) return static_cast<std::size_t>(result);
    if (result == -ETIMEDOUT) throw timed_out(silence_);
    throw error(error_kind::unavailable, "the connection failed: " + errno_text(-result));
  }

  void set_low_water(int bytes) {
    if (std::exchange(low_water_, bytes) != bytes) set_option(SOL_SOCKET, SO_RCVLOWAT, bytes);
  }

  void set_option(int level, int name, int value) const {
    ::setsockopt(fd_.get(), level, name, &value, sizeof value);
  }

  descriptor fd_;
  duration silence_;
  int low_water_ = 1;
};

}  // namespace streamload::io
