#pragma once

#include <atomic>
#include <chrono>
#include <coroutine>
#include <cstddef>
#include <functional>
#include <stop_token>
#include <utility>

#include <streamload/core/budget.hpp>
#include <streamload/core/counters.hpp>
#include <streamload/core/error.hpp>

namespace streamload {

class strand;

/// What the core needs from the threads that run it.
class scheduler {
 public:
  /// Queues `ready` to be run by some worker. Any thread may call this.
  virtual void schedule(strand& ready) = 0;

  /// Blocks until `done()`. A worker meanwhile runs the strands of `group`, and no others.
  virtual void help_until(const void* group, const std::function<bool()>& done) = 0;

  [[nodiscard]] virtual std::size_t threads() const noexcept = 0;

  /// How long the workers have slept for lack of work, all added up.
  [[nodiscard]] virtual std::chrono::nanoseconds idle_time() const noexcept = 0;

 protected:
  ~scheduler() = default;
};

/// What every coroutine of one `runtime::run` shares.
struct run_context {
  scheduler* workers;
  budget* memory;
  counters* progress;
};

/// A chain of coroutines that await one another: the unit that is scheduled. It may change threads at
/// any `co_await`.
///
/// Control passes between its coroutines through the loop in `run`, not by symmetric transfer. So the stack
/// stays flat at any optimisation level, and a strand is only ever handed on once it has fully suspended.
class strand {
 public:
  strand(const strand&) = delete;
  strand& operator=(const strand&) = delete;

  /// The strand that is running the caller.
  static strand& current() {
    strand* running = running_here();
    if (running == nullptr) throw error(error_kind::usage, "this must be called within runtime::run");
    return *running;
  }

  [[nodiscard]] const run_context& context() const noexcept { return context_; }
  [[nodiscard]] const std::stop_token& stop_token() const noexcept { return stop_; }
  [[nodiscard]] const void* group() const noexcept { return group_; }

  void throw_if_cancelled() const {
    if (stop_.stop_requested()) throw error(error_kind::cancelled, "cancelled");
  }

  /// For `await_suspend`: goes on with `next`. A null handle ends the strand.
  static void transfer_to(std::coroutine_handle<> next) noexcept { running_here()->next_ = next; }

  /// For `await_suspend`: goes on with `next` after exactly one `wake()`, which may come first.
  void sleep(std::coroutine_handle<> next) noexcept {
    next_ = next;
    sleeping_ = true;
  }

  void wake() {
    if (meet()) context_.workers->schedule(*this);
  }

  /// For the scheduler: runs the strand until it sleeps or ends.
  void run() noexcept {
    strand* const outer = std::exchange(running_here(), this);
    bool awake = true;
    while (awake && next_) {
      std::exchange(next_, nullptr).resume();
      if (std::exchange(sleeping_, false)) awake = meet();
    }
    if (awake) finish();
    running_here() = outer;
  }

 protected:
  strand(std::coroutine_handle<> start, run_context context, std::stop_token stop, const void* group)
      : next_(start), context_(context), stop_(std::move(stop)), group_(group) {}
  ~strand() = default;

  /// The last use of the strand, which may destroy it.
  virtual void finish() noexcept = 0;

 private:
  friend class uninterrupted;

  // Never inlined, or a compiler could keep one thread's address across a suspension.
  [[gnu::noinline]] static strand*& running_here() noexcept {
    thread_local strand* running = nullptr;
    asm volatile("");
    return running;
  }

  // The sleeper and its waker each call this once. It is true for the later, who makes the strand go on.
  bool meet() noexcept { return arrivals_.fetch_add(1, std::memory_order_acq_rel) % 2 == 1; }

  std::coroutine_handle<> next_;
  bool sleeping_ = false;
  std::atomic<unsigned> arrivals_ = 0;
  run_context context_;
  std::stop_token stop_;
  const void* group_;
};

/// While it lives, cancelling does not reach the coroutine that made it. For committing and cleaning up.
class uninterrupted {
 public:
  uninterrupted() { strand_->stop_.swap(stop_); }
  uninterrupted(const uninterrupted&) = delete;
  uninterrupted& operator=(const uninterrupted&) = delete;
  ~uninterrupted() { strand_->stop_.swap(stop_); }

 private:
  strand* strand_ = &strand::current();
  std::stop_token stop_;
};

/// The workers, budget and counters of the run that the caller is part of.
inline run_context this_run() { return strand::current().context(); }

}  // namespace streamload
