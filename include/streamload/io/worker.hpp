#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <streamload/core/strand.hpp>
#include <streamload/io/reactor.hpp>

namespace streamload::io {

/// One thread's reactor and its queue of strands that are ready to run.
class worker {
 public:
  explicit worker(std::unique_ptr<reactor> kernel) : reactor_(std::move(kernel)) {}

  /// The worker of the calling thread, if it has one. Never inlined, as strands change threads.
  [[gnu::noinline]] static worker*& here() noexcept {
    thread_local worker* current = nullptr;
    asm volatile("");
    return current;
  }

  // For the worker's own thread.

  /// Wakes `op.waiter` when `op` has completed.
  void start(operation& op) {
    in_flight_.push_back(&op);
    reactor_->start(op);
  }

  /// Submits what has been started, and wakes the strands whose operations have completed.
  void poll() { wake_completed(false); }

  /// As `poll`, but waits for a completion or an `interrupt`.
  void sleep() {
    idle_time_ = idle_time_.load() - now();
    wake_completed(true);
    idle_time_ = idle_time_.load() + now();
  }

  /// While this is set, the worker is about to run the next strand that it queues, so no other need wake.
  bool looking_for_work = false;

  // For any thread.

  void interrupt() const noexcept { reactor_->interrupt(); }

  /// How long it has slept, the present sleep included.
  [[nodiscard]] duration idle_time() const noexcept {
    const duration stored = idle_time_;
    return stored < duration{} ? stored + now() : stored;
  }

  /// Ends the operations of strands that have been cancelled.
  void look_for_cancellations() noexcept {
    cancellations_ = true;
    interrupt();
  }

  void push(strand& ready) {
    const std::lock_guard lock(mutex_);
    ready_.push_back(&ready);
  }

  /// The newest ready strand, whose data is the likeliest to be in this core's cache.
  strand* take_newest() {
    const std::lock_guard lock(mutex_);
    if (ready_.empty()) return nullptr;
    strand* const newest = ready_.back();
    ready_.pop_back();
    return newest;
  }

  /// The oldest ready strand, of `group` if one is given.
  strand* take_oldest(const void* group = nullptr) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(
        ready_, [&](const strand* s) { return group == nullptr || s->group() == group; });
    if (found == ready_.end()) return nullptr;
    strand* const oldest = *found;
    ready_.erase(found);
    return oldest;
  }

  /// Set by the worker before it blocks. Whoever clears it must `interrupt` the worker.
  std::atomic<bool> asleep = false;

 private:
  static duration now() noexcept { return std::chrono::steady_clock::now().time_since_epoch(); }

  void wake_completed(bool wait) {
    if (cancellations_.exchange(false)) {
      for (operation* op : in_flight_) {
        if (op->waiter->stop_token().stop_requested()) reactor_->cancel(*op);
      }
    }
    reactor_->poll(wait, completed_);
    for (operation* op : completed_) {
      std::erase(in_flight_, op);
      op->waiter->wake();
    }
    completed_.clear();
  }

  std::unique_ptr<reactor> reactor_;
  std::vector<operation*> in_flight_;
  std::vector<operation*> completed_;
  std::atomic<bool> cancellations_ = false;
  std::atomic<duration> idle_time_{};  // During a sleep, the time of its start is subtracted.

  std::mutex mutex_;
  std::deque<strand*> ready_;
};

}  // namespace streamload::io
