#pragma once

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <vector>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <streamload/io/reactor.hpp>

namespace streamload::io {

/// The reactor for where io_uring is refused: poll(2) and non-blocking calls.
class poll_reactor final : public reactor {
 public:
  void start(operation& op) override {
    using enum operation::kind;
    const bool worth_trying = op.what == send || op.what == read_file;
    if (worth_trying && attempt(op)) {
      done_.push_back(&op);
    } else {
      waiting_.push_back({&op, clock::now() + op.timeout});
    }
  }

  void cancel(operation& op) override {
    const auto found = std::ranges::find(waiting_, &op, &waiter::op);
    if (found != waiting_.end()) found->deadline = clock::now();
  }

  void poll(bool wait, std::vector<operation*>& completed) override {
    wait = wait && done_.empty();
    if (wait || !waiting_.empty()) {
      await_readiness(wait);
      complete_ready();
    }
    completed.insert(completed.end(), done_.begin(), done_.end());
    done_.clear();
  }

 private:
  using clock = std::chrono::steady_clock;

  struct waiter {
    operation* op;
    clock::time_point deadline;
  };

  // False if the call would have blocked.
  static bool attempt(operation& op) {
    using enum operation::kind;
    ssize_t result = 0;
    switch (op.what) {
      case receive:
      case receive_when_ready: result = ::recv(op.fd, op.data, op.size, MSG_DONTWAIT); break;
      case send: result = ::send(op.fd, op.data, op.size, MSG_DONTWAIT | MSG_NOSIGNAL); break;
      case read_file: result = ::pread(op.fd, op.data, op.size, static_cast<off_t>(op.offset)); break;
      case await_writable:
      case sleep: break;
    }
    op.result = result < 0 ? -errno : static_cast<int>(result);
    return op.result != -EAGAIN && op.result != -EINTR;
  }

  void await_readiness(bool wait) {
    using enum operation::kind;
    const auto now = clock::now();
    auto until = wait ? now + std::chrono::hours(1) : now;
    fds_.clear();
    for (const auto& [op, deadline] : waiting_) {
      const bool writes = op->what == send || op->what == await_writable;
      fds_.push_back({op->fd, static_cast<short>(writes ? POLLOUT : POLLIN), 0});
      until = std::clamp(deadline, now, until);
    }
    fds_.push_back({interrupt_fd(), POLLIN, 0});
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(until - now);
    ::poll(fds_.data(), fds_.size(), static_cast<int>(timeout.count()));
    if (eventfd_t count = 0; fds_.back().revents != 0) ::eventfd_read(interrupt_fd(), &count);
  }

  void complete_ready() {
    const auto now = clock::now();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < waiting_.size(); ++i) {
      const waiter entry = waiting_[i];
      if (fds_[i].revents != 0 && attempt(*entry.op)) {
        done_.push_back(entry.op);
      } else if (entry.deadline <= now) {
        entry.op->result = -ETIMEDOUT;
        done_.push_back(entry.op);
      } else {
        waiting_[kept++] = entry;
      }
    }
    waiting_.resize(kept);
  }

  std::vector<waiter> waiting_;
  std::vector<pollfd> fds_;
  std::vector<operation*> done_;
};

}  // namespace streamload::io
