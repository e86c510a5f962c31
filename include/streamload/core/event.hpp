#pragma once

#include <coroutine>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include <streamload/core/strand.hpp>

namespace streamload {

/// Lets any thread tell one coroutine to look at shared state again. A `set` with nobody waiting is kept
/// for the next `wait`, so the waiter checks its condition in a loop.
class event {
 public:
  void set() {
    std::unique_lock lock(mutex_);
    strand* const waiter = std::exchange(waiter_, nullptr);
    pending_ = waiter == nullptr;
    lock.unlock();
    if (waiter != nullptr) waiter->wake();
  }

  /// Awaits a `set`. Throws if the run is cancelled.
  [[nodiscard]] auto wait() noexcept { return awaiter(*this); }

 private:
  struct setter {
    event* target;
    void operator()() const { target->set(); }
  };

  class awaiter : public std::suspend_always {
   public:
    explicit awaiter(event& awaited) : event_(&awaited) {}

    bool await_suspend(std::coroutine_handle<> self) {
      strand& waiter = strand::current();
      on_cancel_.emplace(waiter.stop_token(), setter{event_});
      const std::lock_guard lock(event_->mutex_);
      if (std::exchange(event_->pending_, false)) return false;
      event_->waiter_ = &waiter;
      waiter.sleep(self);
      return true;
    }

    void await_resume() {
      on_cancel_.reset();
      strand::current().throw_if_cancelled();
    }

   private:
    event* event_;
    std::optional<std::stop_callback<setter>> on_cancel_;
  };

  std::mutex mutex_;
  strand* waiter_ = nullptr;
  bool pending_ = false;
};

}  // namespace streamload
