#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <utility>

#include <streamload/core/block.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/task.hpp>
#include <streamload/http/message.hpp>
#include <streamload/http/reply_parser.hpp>
#include <streamload/http/transport.hpp>
#include <streamload/io/socket.hpp>

namespace streamload::http {

/// One HTTP/1.1 connection, carrying one request at a time.
class connection {
 public:
  explicit connection(transport link) : link_(std::move(link)) {}

  [[nodiscard]] transport& link() noexcept { return link_; }

  task<> send(const request& message) {
    parser_.emplace(message.method == "HEAD" || message.method == "CONNECT");
    answered_ = false;
    const std::string head = serialize(message);
    co_await link_.send(head);
    try {
      co_await link_.send(message.body.view());
    } catch (const io::timed_out&) {
      throw;
    } catch (const error& failure) {
      // A server that refuses a request may hang up on its body, but it says why first.
      if (failure.kind() != error_kind::unavailable) throw;
      is_broken_ = true;
    }
  }

  /// `likely_size` sizes the first block of the body.
  task<> await_head(std::uint64_t likely_size) {
    while (!parser_->has_head()) co_await receive(likely_size + likely_head_bytes, 0);
  }

  [[nodiscard]] reply_head head() const { return parser_->head(); }

  /// The next piece of the body; empty at its end.
  task<block> read() {
    for (;;) {
      block piece = parser_->take_body();
      if (!piece.empty() || parser_->done()) co_return piece;
      const std::optional<std::uint64_t> remaining = parser_->body_remaining();
      co_await receive(remaining.value_or(preferred_block_bytes), remaining.value_or(0));
    }
  }

  /// Whether any of the reply to the last request has arrived.
  [[nodiscard]] bool answered() const noexcept { return answered_; }

  /// Gets ready to wait for another request; false if it cannot carry one.
  bool rest() {
    if (is_broken_ || !parser_ || !parser_->keeps_alive()) return false;
    parser_.reset();
    link_.rest();
    return true;
  }

 private:
  static constexpr std::size_t likely_head_bytes = 2048;

  // Feeds the parser one block of at most `wanted` bytes, filled as far as the `expected` ones reach.
  task<> receive(std::uint64_t wanted, std::uint64_t expected) {
    if (failure_) std::rethrow_exception(failure_);
    const std::string& unread = parser_->unread();
    buffer input(unread.size() + std::min<std::uint64_t>(wanted, preferred_block_bytes));
    std::ranges::copy(unread, input.data());
    std::size_t received = 0;
    try {
      do {
        const auto space = input.span().subspan(unread.size() + received);
        const std::size_t count = co_await link_.receive(space, expected - received);
        if (count == 0) break;
        received += count;
      } while (received < std::min<std::uint64_t>(expected, input.size() - unread.size()));
    } catch (const error& failed) {
      // What came before a failure is good, and need not be asked for again.
      if (received == 0 || failed.kind() != error_kind::unavailable) throw;
      failure_ = std::current_exception();
    }
    if (received == 0) co_return parser_->feed_end();
    answered_ = true;
    parser_->feed(std::move(input).freeze(unread.size() + received));
  }

  transport link_;
  std::optional<reply_parser> parser_;
  std::exception_ptr failure_;
  bool answered_ = false;
  bool is_broken_ = false;
};

}  // namespace streamload::http
