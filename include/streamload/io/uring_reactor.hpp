#pragma once

#include <array>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <poll.h>
#include <sys/socket.h>

#include <liburing.h>

#include <streamload/core/error.hpp>
#include <streamload/io/reactor.hpp>

namespace streamload::io {

/// The reactor on io_uring (Linux 6.1 or later). It belongs to the thread that constructs it.
class uring_reactor final : public reactor {
 public:
  uring_reactor() {
    // The kernel then copies received bytes when this thread asks for them, and never interrupts it.
    constexpr unsigned flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                               IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_SUBMIT_ALL;
    if (const int status = io_uring_queue_init(entries, &ring_, flags); status < 0) {
      throw error(error_kind::system, "io_uring is not available: " + errno_text(-status));
    }
    listen_for_interrupt();
  }
  uring_reactor(const uring_reactor&) = delete;
  uring_reactor& operator=(const uring_reactor&) = delete;
  ~uring_reactor() override { io_uring_queue_exit(&ring_); }

  void start(operation& op) override {
    using enum operation::kind;
    io_uring_sqe* const sqe = next_entry();
    switch (op.what) {
      case receive:
      case receive_when_ready: io_uring_prep_recv(sqe, op.fd, op.data, op.size, 0); break;
      case send: io_uring_prep_send(sqe, op.fd, op.data, op.size, MSG_NOSIGNAL); break;
      case await_writable: io_uring_prep_poll_add(sqe, op.fd, POLLOUT); break;
      case read_file:
        io_uring_prep_read(sqe, op.fd, op.data, static_cast<unsigned>(op.size), op.offset);
        break;
      case sleep: io_uring_prep_timeout(sqe, timespec_for(sqe, op.timeout), 0, 0); break;
    }
    if (op.what == receive_when_ready) sqe->ioprio |= IORING_RECVSEND_POLL_FIRST;
    io_uring_sqe_set_data(sqe, &op);
    if (op.what == read_file || op.what == sleep) return;

    sqe->flags |= IOSQE_IO_LINK;
    io_uring_sqe* const timer = io_uring_get_sqe(&ring_);
    io_uring_prep_link_timeout(timer, timespec_for(timer, op.timeout), 0);
    io_uring_sqe_set_data(timer, nullptr);
  }

  void cancel(operation& op) override {
    io_uring_sqe* const sqe = next_entry();
    io_uring_prep_cancel(sqe, &op, 0);
    io_uring_sqe_set_data(sqe, nullptr);
  }

  void poll(bool wait, std::vector<operation*>& completed) override {
    // Without new entries or a reason to wait, liburing enters the kernel only if it has work for us.
    io_uring_submit_and_wait(&ring_, wait ? 1 : 0);
    io_uring_cqe* cqe = nullptr;
    while (io_uring_peek_cqe(&ring_, &cqe) == 0) {
      void* const data = io_uring_cqe_get_data(cqe);
      const int result = cqe->res;
      io_uring_cqe_seen(&ring_, cqe);
      if (data == this) {
        listen_for_interrupt();
      } else if (auto* const op = static_cast<operation*>(data)) {
        op->result = result == -ECANCELED || result == -ETIME ? -ETIMEDOUT : result;
        completed.push_back(op);
      }
    }
  }

 private:
  static constexpr unsigned entries = 256;

  // Leaves room for a linked timeout, which must go in the same submission.
  io_uring_sqe* next_entry() {
    while (io_uring_sq_space_left(&ring_) < 2) io_uring_submit(&ring_);
    return io_uring_get_sqe(&ring_);
  }

  // The kernel reads a timeout at submission, so it lives as long as its entry.
  __kernel_timespec* timespec_for(const io_uring_sqe* sqe, duration timeout) {
    __kernel_timespec& spec = timeouts_[static_cast<std::size_t>(sqe - ring_.sq.sqes)];
    spec.tv_sec = timeout / std::chrono::seconds(1);
    spec.tv_nsec = (timeout % std::chrono::seconds(1)).count();
    return &spec;
  }

  void listen_for_interrupt() {
    io_uring_sqe* const sqe = next_entry();
    io_uring_prep_read(sqe, interrupt_fd(), &interrupt_count_, sizeof interrupt_count_, 0);
    io_uring_sqe_set_data(sqe, this);
  }

  io_uring ring_{};
  std::array<__kernel_timespec, entries> timeouts_{};
  std::uint64_t interrupt_count_ = 0;
};

}  // namespace streamload::io
