#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include <streamload/core/event.hpp>
#include <streamload/core/scope.hpp>
#include <streamload/core/stream.hpp>
#include <streamload/io/blocking.hpp>
#include <streamload/table/batch.hpp>

namespace streamload {

/// Hands a stream's batches to threads that block, such as a database's.
class batch_feed {
 public:
  /// Calls `consume(feed)` on a thread that may block, and meanwhile keeps the feed supplied from `batches`.
  /// If the stream fails, this throws that error, and not what `consume` made of it.
  template <class Consume>
  static task<> run(stream<batch> batches, Consume consume) {
    batch_feed feed;
    scope pumping(this_run());
    // The pump may not get to run while a scope around this one is being dropped.
    const auto stop_pumping = [&] {
      feed.end(std::make_exception_ptr(error(error_kind::cancelled, "cancelled")));
      pumping.cancel();
    };
    const std::stop_callback on_cancel(strand::current().stop_token(), stop_pumping);
    pumping.spawn(feed.pump(std::move(batches)));
    const auto call = [&] { consume(feed); };
    try {
      co_await blocking(call);
    } catch (...) {
      feed.rethrow_if_failed();
      throw;
    }
    feed.rethrow_if_failed();
  }

  /// The next batch; empty at the end. Any number of threads may call it. Throws if the stream has failed.
  std::optional<batch> next() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [this] { return !queue_.empty() || ended_; });
    if (failure_) throw error(error_kind::cancelled, "the input failed");
    if (queue_.empty()) return std::nullopt;
    batch rows = std::move(queue_.front());
    queue_.pop_front();
    queued_bytes_ -= rows.footprint();
    memory_->refund(rows.footprint());
    if (queued_bytes_ <= capacity / 4) drained_.set();
    return rows;
  }

  batch_feed(const batch_feed&) = delete;
  batch_feed& operator=(const batch_feed&) = delete;
  ~batch_feed() { memory_->refund(queued_bytes_); }

 private:
  // Filling it in bursts keeps the workers from interrupting the consumer for each batch.
  static constexpr std::size_t capacity = std::size_t{8} << 20;

  batch_feed() = default;

  task<> pump(stream<batch> batches) {
    std::exception_ptr failure;
    try {
      for (;;) {
        auto rows = co_await batches.next();
        if (!rows) break;
        push(std::move(*rows));
        while (is_full()) co_await drained_.wait();
      }
    } catch (...) {
      failure = std::current_exception();
    }
    end(std::move(failure));
  }

  void end(std::exception_ptr failure) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
    ended_ = true;
    filled_.notify_all();
  }

  void push(batch rows) {
    const std::lock_guard lock(mutex_);
    queued_bytes_ += rows.footprint();
    memory_->charge(rows.footprint());
    queue_.push_back(std::move(rows));
    filled_.notify_one();
  }

  bool is_full() {
    const std::lock_guard lock(mutex_);
    return queued_bytes_ >= capacity || (!queue_.empty() && !memory_->has_room());
  }

  void rethrow_if_failed() {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
  }

  budget* memory_ = this_run().memory;
  event drained_;
  std::condition_variable filled_;
  std::mutex mutex_;
  std::deque<batch> queue_;
  std::size_t queued_bytes_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace streamload
