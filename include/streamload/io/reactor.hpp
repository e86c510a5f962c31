#pragma once

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <sys/eventfd.h>

#include <streamload/core/error.hpp>
#include <streamload/core/strand.hpp>
#include <streamload/io/descriptor.hpp>

namespace streamload::io {

using duration = std::chrono::nanoseconds;

/// One request to the kernel. It must stay where it is until it completes.
struct operation {
  enum class kind : std::uint8_t {
    receive,
    receive_when_ready,  ///< Honours the socket's low-water mark, even if some bytes are there already.
    send,
    await_writable,
    read_file,  ///< Has no timeout.
    sleep,
  };

  kind what;
  int fd = -1;
  char* data = nullptr;
  std::size_t size = 0;
  std::uint64_t offset = 0;
  duration timeout{};

  int result = 0;  ///< A count, or a negative `errno`. Running out of time gives `-ETIMEDOUT`.
  strand* waiter = nullptr;
};

/// One worker's channel to the kernel. Only `interrupt` may be called from other threads.
class reactor {
 public:
  reactor() : interrupts_(::eventfd(0, EFD_CLOEXEC)) {
    if (!interrupts_) throw error(error_kind::system, "cannot start a worker: " + errno_text(errno));
  }
  virtual ~reactor() = default;

  virtual void start(operation& op) = 0;

  /// Makes a started operation complete soon.
  virtual void cancel(operation& op) = 0;

  /// Adds what has completed to `completed`. With `wait`, blocks for that or for an `interrupt`.
  virtual void poll(bool wait, std::vector<operation*>& completed) = 0;

  void interrupt() const noexcept { ::eventfd_write(interrupts_.get(), 1); }

 protected:
  [[nodiscard]] int interrupt_fd() const noexcept { return interrupts_.get(); }

 private:
  descriptor interrupts_;
};

}  // namespace streamload::io
