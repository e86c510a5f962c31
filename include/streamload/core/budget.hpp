#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace streamload {

/// The bytes that a runtime's concurrent work holds or has set aside.
///
/// Nothing ever waits on the budget, so it cannot deadlock: `merge` consults it before it starts or
/// continues anything but its oldest job. What a consumer has taken is no longer counted.
class budget {
 public:
  budget(std::size_t limit, std::size_t threads)
      : limit_(limit), read_ahead_limit_(std::min(limit / 2, threads * read_ahead_per_thread)) {}

  void charge(std::size_t bytes) noexcept { used_.fetch_add(bytes, std::memory_order_relaxed); }
  void refund(std::size_t bytes) noexcept { used_.fetch_sub(bytes, std::memory_order_relaxed); }

  [[nodiscard]] std::size_t used() const noexcept { return used_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool has_room() const noexcept { return used() < limit_; }

  /// Work that only hides latency stops early, which leaves room for work that fills the cores.
  [[nodiscard]] bool has_room_to_read_ahead() const noexcept { return used() < read_ahead_limit_; }

 private:
  // What one core parses in the time that a store takes to answer.
  static constexpr std::size_t read_ahead_per_thread = std::size_t{52} << 20;

  std::size_t limit_;
  std::size_t read_ahead_limit_;
  std::atomic<std::size_t> used_ = 0;
};

}  // namespace streamload
