#pragma once

#include <cstddef>
#include <exception>
#include <mutex>
#include <stop_token>
#include <utility>

#include <streamload/core/event.hpp>
#include <streamload/core/strand.hpp>
#include <streamload/core/task.hpp>

namespace streamload {

/// Owns tasks that run concurrently. None outlives it: the destructor cancels them and waits.
class scope {
 public:
  explicit scope(run_context context) : context_(context) {}
  scope(const scope&) = delete;
  scope& operator=(const scope&) = delete;

  ~scope() {
    if (empty()) return;
    cancel();
    context_.workers->help_until(this, [this] { return empty(); });
  }

  /// Starts `work`, which must catch its own errors.
  void spawn(task<> work) {
    auto* const started = new child(*this, std::move(work));
    {
      const std::lock_guard lock(mutex_);
      ++children_;
    }
    context_.workers->schedule(*started);
  }

  /// Makes the tasks' current and future waits throw.
  void cancel() noexcept { stop_.request_stop(); }

  /// Awaits the end of every task, which spares the destructor from blocking.
  task<> join() {
    while (!empty()) co_await emptied_.wait();
  }

 private:
  class child final : public strand {
   public:
    child(scope& owner, task<> work)
        : strand(work.frame_.handle(), owner.context_, owner.stop_.get_token(), &owner),
          owner_(&owner),
          work_(std::move(work)) {}

   private:
    void finish() noexcept override {
      if (work_.frame_.promise().failure) std::terminate();
      scope& owner = *owner_;
      delete this;
      const std::lock_guard lock(owner.mutex_);
      if (--owner.children_ == 0) owner.emptied_.set();
    }

    scope* owner_;
    task<> work_;
  };

  bool empty() {
    const std::lock_guard lock(mutex_);
    return children_ == 0;
  }

  run_context context_;
  std::stop_source stop_;
  std::mutex mutex_;
  std::size_t children_ = 0;
  event emptied_;
};

}  // namespace streamload
