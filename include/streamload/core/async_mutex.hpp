#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <streamload/core/event.hpp>
#include <streamload/core/task.hpp>

namespace streamload {

/// A lock that may be held across a `co_await`. Waiting for it holds up no worker.
class async_mutex {
  struct unlocker {
    void operator()(async_mutex* held) const { held->unlock(); }
  };

 public:
  using guard = std::unique_ptr<async_mutex, unlocker>;

  task<guard> lock() {
    const auto unlocked = std::make_shared<event>();
    while (!try_lock(unlocked)) co_await unlocked->wait();
    co_return guard(this);
  }

 private:
  bool try_lock(const std::shared_ptr<event>& otherwise) {
    const std::lock_guard lock(mutex_);
    if (is_locked_) waiting_.push_back(otherwise);
    return !std::exchange(is_locked_, true);
  }

  // Wakes them all, since any one of them may have been cancelled.
  void unlock() {
    const std::lock_guard lock(mutex_);
    is_locked_ = false;
    for (const auto& each : std::exchange(waiting_, {})) each->set();
  }

  std::mutex mutex_;
  bool is_locked_ = false;
  std::vector<std::shared_ptr<event>> waiting_;
};

}  // namespace streamload
