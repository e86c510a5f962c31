#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include <streamload/core/block.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/race.hpp>
#include <streamload/core/task.hpp>
#include <streamload/http/connection.hpp>
#include <streamload/http/message.hpp>
#include <streamload/http/server.hpp>
#include <streamload/http/stragglers.hpp>
#include <streamload/http/tls_context.hpp>
#include <streamload/io/blocking.hpp>
#include <streamload/io/socket.hpp>

namespace streamload::http {

/// A reply whose body is still to be read. Dropping it before the end closes its connection.
class reply {
 public:
  reply(server& from, std::unique_ptr<connection> line, reply_head head)
      : server_(&from), line_(std::move(line)), head_(std::move(head)) {}
  reply(reply&&) noexcept = default;

  ~reply() {
    if (line_ && line_->rest()) server_->keep(std::move(line_));
  }

  [[nodiscard]] const reply_head& head() const noexcept { return head_; }

  /// How long the body may pause, in place of the client's limit.
  void set_silence(io::duration silence) { line_->link().set_silence(silence); }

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
  server* server_;
  std::unique_ptr<connection> line_;
  reply_head head_;
};

/// Sends requests over a pool of kept-alive connections. Any number of strands may share it.
class client {
 public:
  client(std::string ca_file, io::duration silence) : ca_file_(std::move(ca_file)), silence_(silence) {}

  /// Makes one attempt at a request. The client must outlive the reply.
  /// With a `watch`, a request that straggles is sent again, and the first answer counts.
  task<reply> send(const request& message, std::uint64_t likely_size, straggler_watch* watch = nullptr) {
    server& to = server_at(message.origin);
    for (;;) {
      std::unique_ptr<connection> line = to.take_idle();
      const bool reused = line != nullptr;
      if (!reused) line = co_await connect(to, message.origin.tls);
      bool straggles = false;
      try {
        line->link().set_silence(silence_);
        co_await line->send(message);
        if (watch != nullptr) straggles = co_await is_straggler(*line, likely_size, *watch);
        if (!straggles) co_return co_await await_reply(to, line, likely_size);
      } catch (const io::timed_out&) {
        throw;
      } catch (const error& failure) {
        // Servers close idle connections as they please, so that is no failed attempt.
        if (!reused || line->answered() || failure.kind() != error_kind::unavailable) throw;
        to.forget_idle();
      }
      if (straggles) co_return co_await race(await_reply(to, line, likely_size), send(message, likely_size));
    }
  }

  /// Whether a server has ever accepted a connection.
  [[nodiscard]] bool has_connected() const {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(servers_, [](const auto& entry) { return entry.second.was_reached(); });
  }

 private:
  server& server_at(const origin& where) {
    const std::lock_guard lock(mutex_);
    return servers_.try_emplace(where, where).first->second;
  }

  task<std::unique_ptr<connection>> connect(server& to, bool uses_tls) {
    // Reading the authorities' certificates takes milliseconds.
    const auto prepare_tls = [this] {
      const std::lock_guard lock(tls_mutex_);
      return tls_ ? &*tls_ : &tls_.emplace(ca_file_);
    };
    const tls_context* tls = nullptr;
    if (uses_tls) tls = co_await blocking(prepare_tls);
    co_return co_await to.connect(tls, silence_);
  }

  static task<reply> await_reply(server& from, std::unique_ptr<connection>& line, std::uint64_t likely_size) {
    co_await line->await_head(likely_size);
    reply_head head = line->head();
    co_return reply(from, std::move(line), std::move(head));
  }

  // The receive's own timeout does the waiting, so a prompt answer costs no timer and no second strand.
  task<bool> is_straggler(connection& line, std::uint64_t likely_size, straggler_watch& watch) const {
    const auto start = std::chrono::steady_clock::now();
    line.link().set_silence(std::min(watch.patience(), silence_));
    bool is_late = false;
    try {
      co_await line.await_head(likely_size);
    } catch (const io::timed_out&) {
      is_late = true;
    }
    line.link().set_silence(silence_);
    watch.note_answer_after(std::chrono::steady_clock::now() - start);
    co_return is_late&& watch.may_ask_again();
  }

  std::string ca_file_;
  io::duration silence_;
  std::mutex tls_mutex_;
  std::optional<tls_context> tls_;
  mutable std::mutex mutex_;
  std::map<origin, server> servers_;
};

}  // namespace streamload::http
