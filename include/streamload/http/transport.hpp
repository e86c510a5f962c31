#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <streamload/core/block.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/task.hpp>
#include <streamload/http/tls_session.hpp>
#include <streamload/io/socket.hpp>

namespace streamload::http {

/// A socket, with or without TLS on top.
class transport {
 public:
  explicit transport(io::socket socket) : socket_(std::move(socket)) {}

  task<> start_tls(const tls_context& context, std::string host, tls_ticket& ticket) {
    tls_ = std::make_unique<tls_session>(context, std::move(host), ticket);
    // Our last message of the handshake goes out with the first request.
    while (!tls_->handshake()) {
      const std::string output = tls_->take_output();
      co_await socket_.send(output);
      co_await receive_ciphertext(0);
    }
  }

  [[nodiscard]] bool resumed_tls() const noexcept { return tls_ && tls_->resumed(); }

  void set_silence(io::duration silence) noexcept { socket_.set_silence(silence); }

  task<> send(std::string_view bytes) {
    if (!tls_) co_return co_await socket_.send(bytes);
    constexpr std::size_t step = preferred_block_bytes / 8;  // Stays in cache.
    for (std::size_t at = 0; at < bytes.size(); at += step) {
      tls_->encrypt(bytes.substr(at, step));
      const std::string ciphertext = tls_->take_output();
      co_await socket_.send(ciphertext);
    }
  }

  /// Receives some bytes; none at an orderly end. At least `expected` are known to be on their way.
  task<std::size_t> receive(std::span<char> into, std::uint64_t expected) {
    if (!tls_) co_return co_await socket_.receive(into, expected);
    for (;;) {
      const std::size_t count = tls_->decrypt(into);
      if (count != 0 || tls_->closed()) co_return count;
      constexpr std::size_t already_here = tls_session::max_record_bytes;
      co_await receive_ciphertext(expected > already_here ? expected - already_here : 0);
    }
  }

  /// Gives up the memory that an idle connection does not need.
  void rest() {
    if (tls_ && tls_->needs_input()) ciphertext_ = {};
  }

 private:
  task<> receive_ciphertext(std::uint64_t expected) {
    if (ciphertext_.size() == 0) ciphertext_ = buffer(preferred_block_bytes / 2);
    const std::size_t count = co_await socket_.receive(ciphertext_.span(), expected);
    if (count == 0) throw error(error_kind::unavailable, "the server closed the connection");
    tls_->feed({ciphertext_.data(), count});
  }

  io::socket socket_;
  std::unique_ptr<tls_session> tls_;
  buffer ciphertext_;
};

}  // namespace streamload::http
