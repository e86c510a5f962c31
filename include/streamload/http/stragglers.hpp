#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>

#include <streamload/io/reactor.hpp>

namespace streamload::http {

/// Learns how long one kind of request takes to be answered, and so which are worth making a second time.
/// Any thread may use it.
class straggler_watch {
 public:
  /// How long a request may go unanswered before it is a straggler.
  [[nodiscard]] io::duration patience() const {
    const std::lock_guard lock(mutex_);
    if (usual_ == io::duration{}) return std::chrono::seconds(2);
    return std::max<io::duration>(std::chrono::milliseconds(250), 3 * usual_ + 4 * spread_);
  }

  /// Smooths as TCP does for round trips.
  void note_answer_after(io::duration time) {
    const std::lock_guard lock(mutex_);
    if (usual_ == io::duration{}) usual_ = time;
    spread_ += (std::chrono::abs(time - usual_) - spread_) / 4;
    usual_ += (time - usual_) / 8;
    credit_ = std::min(credit_ + 1, max_credit);
  }

  /// When all are slow, more requests would only add to the store's load.
  bool may_ask_again() {
    const std::lock_guard lock(mutex_);
    if (credit_ < answers_per_repeat) return false;
    credit_ -= answers_per_repeat;
    return true;
  }

 private:
  static constexpr unsigned answers_per_repeat = 10;
  static constexpr unsigned max_credit = 8 * answers_per_repeat;

  mutable std::mutex mutex_;
  io::duration usual_{};
  io::duration spread_{};
  unsigned credit_ = max_credit;
};

}  // namespace streamload::http
