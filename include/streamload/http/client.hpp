#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <streamload/core/block.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/task.hpp>
#include <streamload/http/connection.hpp>
#include <streamload/http/message.hpp>
#include <streamload/http/tls_context.hpp>
#include <streamload/io/blocking.hpp>
#include <streamload/io/socket.hpp>

namespace streamload::http {

/// Sends requests over a pool of kept-alive connections. Any number of strands may share it.
class client {
 public:
  /// A reply whose body is still to be read. Dropping it before the end closes its connection.
  class reply {
   public:
    reply(client& pool, origin server, std::unique_ptr<connection> line, reply_head head)
        : pool_(&pool), server_(std::move(server)), line_(std::move(line)), head_(std::move(head)) {}
    reply(reply&&) noexcept = default;
    ~reply() {
      if (line_ && line_->rest()) pool_->keep(server_, std::move(line_));
    }

    [[nodiscard]] const reply_head& head() const noexcept { return head_; }

    /// The next piece of the body; empty at its end.
    task<block> read() { return line_->read(); }

    /// The rest of the body, or somewhat more than `limit` bytes of it.
    task<std::string> text(std::size_t limit) {
      std::string all;
      while (all.size() <= limit) {
        const block piece = co_await read();
        if (piece.empty()) break;
        all += piece.view();
      }
      co_return all;
    }

   private:
    client* pool_;
    origin server_;
    std::unique_ptr<connection> line_;
    reply_head head_;
  };

  client(std::string ca_file, io::duration silence) : ca_file_(std::move(ca_file)), silence_(silence) {}

  /// Makes one attempt at a request. The client must outlive the reply.
  task<reply> send(const request& message, std::uint64_t likely_size) {
    for (;;) {
      std::unique_ptr<connection> line = take_idle(message.origin);
      const bool reused = line != nullptr;
      if (!reused) line = co_await connect(message.origin);
      try {
        reply_head head = co_await line->exchange(message, likely_size);
        co_return reply(*this, message.origin, std::move(line), std::move(head));
      } catch (const error& failure) {
        // Servers close idle connections as they please, so that is no failed attempt.
        if (!reused || line->answered() || failure.kind() != error_kind::unavailable) throw;
        forget_idle(message.origin);
      }
    }
  }

  /// Whether a server has ever accepted a connection.
  [[nodiscard]] bool has_connected() const noexcept { return has_connected_; }

 private:
  task<std::unique_ptr<connection>> connect(const origin& server) {
    if (server.tls) {
      // Reading the authorities' certificates takes milliseconds.
      const auto prepare_tls = [this] {
        const std::lock_guard lock(tls_mutex_);
        if (!tls_) tls_.emplace(ca_file_);
      };
      co_await blocking(prepare_tls);
    }
    io::socket socket = co_await io::socket::connect(server.host, server.port, silence_);
    has_connected_ = true;
    transport link(std::move(socket));
    if (server.tls) co_await link.start_tls(*tls_, server.host);
    co_return std::make_unique<connection>(std::move(link));
  }

  // The most recently used is the least likely to have been closed.
  std::unique_ptr<connection> take_idle(const origin& server) {
    const std::lock_guard lock(mutex_);
    auto& lines = idle_[server];
    if (lines.empty()) return nullptr;
    std::unique_ptr<connection> line = std::move(lines.back());
    lines.pop_back();
    return line;
  }

  void keep(const origin& server, std::unique_ptr<connection> line) {
    const std::lock_guard lock(mutex_);
    idle_[server].push_back(std::move(line));
  }

  void forget_idle(const origin& server) {
    const std::lock_guard lock(mutex_);
    idle_.erase(server);
  }

  std::string ca_file_;
  io::duration silence_;
  std::atomic<bool> has_connected_ = false;
  std::mutex tls_mutex_;
  std::optional<tls_context> tls_;
  std::mutex mutex_;
  std::map<origin, std::vector<std::unique_ptr<connection>>> idle_;
};

}  // namespace streamload::http
