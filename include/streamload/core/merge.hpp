#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include <streamload/core/event.hpp>
#include <streamload/core/scope.hpp>
#include <streamload/core/strand.hpp>
#include <streamload/core/stream.hpp>
#include <streamload/core/task.hpp>

namespace streamload {

/// One piece of concurrent work.
template <class T>
struct job {
  stream<T> items;
  std::size_t bytes = 0;  ///< Set aside in the budget. The job pauses while this much of its output waits.
};

struct merge_options {
  std::size_t width = 1;      ///< How many jobs run at once, memory permitting.
  std::size_t max_width = 0;  ///< How far `width` may grow while the consumer starves and workers idle.
  bool ordered = false;       ///< Gives each job's items, and its error, before any of the next job's.
};

namespace detail {

template <class T>
std::size_t footprint_of(const T& item) {
  if constexpr (requires { item.footprint(); }) return item.footprint();
  return sizeof(T);
}

/// The state behind `merge`. Each job runs in a lane: a strand and a queue of what it has made.
template <class T>
class merger {
 public:
  merger(stream<job<T>> jobs, merge_options options)
      : jobs_(std::move(jobs)), options_(options), width_(std::max<std::size_t>(options.width, 1)) {}

  task<std::optional<T>> next() {
    std::optional<T> item;
    while (!try_next(item)) {
      const snapshot before = take_snapshot();
      co_await arrived_.wait();
      note_wait_since(before);
    }
    if (!item) co_await strands_.join();
    co_return std::move(item);
  }

 private:
  struct snapshot {
    std::chrono::nanoseconds time{};
    std::chrono::nanoseconds idle_time{};  // Of the average worker.
  };

  struct lane {
    explicit lane(budget& shared) : memory(&shared) {}
    ~lane() { memory->refund(charged); }

    void settle_charge() {
      memory->charge(std::max(allowance, queued));
      memory->refund(std::exchange(charged, std::max(allowance, queued)));
    }

    budget* memory;

    std::list<T> items;
    std::size_t allowance = 0;
    std::size_t queued = 0;
    std::size_t charged = 0;
    bool ended = false;
    std::exception_ptr failure;
    event may_continue;
  };

  // False if the consumer has to wait.
  bool try_next(std::optional<T>& item) {
    const std::lock_guard lock(mutex_);
    item = take();
    open_lane();
    return item || lanes_.empty();
  }

  std::optional<T> take() {
    for (auto at = lanes_.begin(); at != lanes_.end();) {
      if (!at->items.empty()) return pop(*at);
      if (at->failure) std::rethrow_exception(at->failure);
      if (at->ended) {
        at = lanes_.erase(at);
        if (!lanes_.empty()) lanes_.front().may_continue.set();
      } else if (options_.ordered || !has_yielded_) {
        break;
      } else {
        ++at;
      }
    }
    return std::nullopt;
  }

  T pop(lane& from) {
    T item = std::move(from.items.front());
    from.items.pop_front();
    has_yielded_ = true;
    from.queued -= footprint_of(item);
    from.settle_charge();
    if (may_continue(from)) from.may_continue.set();
    return item;
  }

  // More lanes help only if the workers idle while the consumer waits. They also crowd the caches, so the
  // width doubles only while there is next to nothing to do, and then creeps.
  void note_wait_since(const snapshot& before) {
    const snapshot now = take_snapshot();
    waits_ = {waits_.time + now.time - before.time, waits_.idle_time + now.idle_time - before.idle_time};
    const bool is_starved = 5 * waits_.idle_time > 4 * waits_.time;
    if (waits_.time < std::chrono::milliseconds(is_starved ? 8 : 60)) return;
    const bool has_slack = 4 * waits_.idle_time > waits_.time;
    waits_ = {};
    const std::lock_guard lock(mutex_);
    if (has_slack && lanes_.size() >= width_)
      width_ = std::min(width_ + (is_starved ? width_ : width_ / 4 + 1), options_.max_width);
  }

  [[nodiscard]] snapshot take_snapshot() const {
    if (options_.max_width <= options_.width) return {};
    return {std::chrono::steady_clock::now().time_since_epoch(),
            context_.workers->idle_time() / static_cast<std::int64_t>(context_.workers->threads())};
  }

  void open_lane() {
    if (opening_ || out_of_jobs_ || lanes_.size() >= width_) return;
    const budget& memory = *context_.memory;
    const bool affordable =
        lanes_.size() < options_.width ? memory.has_room() : memory.has_room_to_read_ahead();
    if (!affordable && !lanes_.empty()) return;
    opening_ = true;
    strands_.spawn(run_lane(lanes_.emplace_back(*context_.memory)));
  }

  // The oldest lane never waits for memory, so the consumer is never left waiting for good.
  bool may_continue(const lane& self) const {
    if (self.items.empty() && &self == &lanes_.front()) return true;
    return (self.items.empty() || self.queued < self.allowance) && context_.memory->has_room();
  }

  // A lane fetches its own job, so that the core which produced the job's input also works on it.
  task<> run_lane(lane& self) {
    std::exception_ptr failure;
    try {
      std::optional<job<T>> work = co_await jobs_.next();
      begin(self, work);
      if (work) co_await drain(std::move(work->items), self);
    } catch (...) {
      failure = std::current_exception();
    }
    end(self, std::move(failure));
  }

  void end(lane& self, std::exception_ptr failure) {
    const std::lock_guard lock(mutex_);
    if (failure) out_of_jobs_ = true;
    self.failure = std::move(failure);
    self.ended = true;
    tell_consumer(self);
  }

  void begin(lane& self, const std::optional<job<T>>& work) {
    const std::lock_guard lock(mutex_);
    opening_ = false;
    if (!work) out_of_jobs_ = true;
    self.allowance = work ? work->bytes : 0;
    self.settle_charge();
    open_lane();
  }

  task<> drain(stream<T> items, lane& self) {
    for (;;) {
      std::optional<T> item = co_await items.next();
      if (!item) break;
      push(self, std::move(*item));
      while (must_pause(self)) co_await self.may_continue.wait();
    }
  }

  void push(lane& self, T item) {
    const std::lock_guard lock(mutex_);
    self.queued += footprint_of(item);
    self.items.push_back(std::move(item));
    self.settle_charge();
    tell_consumer(self);
  }

  bool must_pause(const lane& self) {
    const std::lock_guard lock(mutex_);
    return !may_continue(self);
  }

  void tell_consumer(const lane& self) {
    if (!options_.ordered || &self == &lanes_.front()) arrived_.set();
  }

  stream<job<T>> jobs_;  // Read by one lane at a time: the one that is opening.
  merge_options options_;
  run_context context_ = this_run();
  event arrived_;
  snapshot waits_;  // The consumer's, added up since the width was last judged.

  std::mutex mutex_;
  std::list<lane> lanes_;  // Oldest first.
  std::size_t width_;

  bool opening_ = false;
  bool out_of_jobs_ = false;
  bool has_yielded_ = false;

  scope strands_{context_};  // Last, so that the lanes stop before what they use goes away.
};

}  // namespace detail

/// Runs jobs concurrently and yields all their items. The very first is the first job's, each job's own stay
/// in order, and the first error ends the stream. An item with a `footprint()` is charged to the budget until
/// it is taken.
template <class T>
stream<T> merge(stream<job<T>> jobs, merge_options options) {
  detail::merger<T> merger(std::move(jobs), options);
  for (;;) {
    std::optional<T> item = co_await merger.next();
    if (!item) break;
    co_yield std::move(*item);
  }
}

}  // namespace streamload
