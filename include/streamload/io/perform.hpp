#pragma once

#include <coroutine>
#include <optional>
#include <stop_token>

#include <streamload/core/strand.hpp>
#include <streamload/core/task.hpp>
#include <streamload/io/reactor.hpp>
#include <streamload/io/worker.hpp>

namespace streamload {
namespace io {

/// Awaits an operation and gives its result. If the run is cancelled it throws instead, but only once the
/// kernel has let go of the operation's memory.
class [[nodiscard]] perform {
 public:
  explicit perform(const operation& op) : op_(op) {}

  [[nodiscard]] bool await_ready() const {
    strand::current().throw_if_cancelled();
    return false;
  }

  void await_suspend(std::coroutine_handle<> self) {
    worker* const here = worker::here();
    op_.waiter = &strand::current();
    here->start(op_);
    op_.waiter->sleep(self);
    on_cancel_.emplace(op_.waiter->stop_token(), canceller{here});
  }

  int await_resume() {
    on_cancel_.reset();
    op_.waiter->throw_if_cancelled();
    return op_.result;
  }

 private:
  struct canceller {
    worker* owner;
    void operator()() const noexcept { owner->look_for_cancellations(); }
  };

  operation op_;
  std::optional<std::stop_callback<canceller>> on_cancel_;
};

}  // namespace io

/// Waits without holding up a worker.
inline task<> sleep_for(io::duration time) {
  const io::operation timer{.what = io::operation::kind::sleep, .timeout = time};
  co_await io::perform(timer);
}

}  // namespace streamload
