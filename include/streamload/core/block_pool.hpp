#pragma once

#include <bit>
#include <cstddef>
#include <map>
#include <mutex>
#include <new>
#include <vector>

namespace streamload::detail {

/// Recycles large allocations, most recent first: those are still in cache and cost no page faults.
class block_pool {
 public:
  /// Readable bytes on both sides of every allocation.
  static constexpr std::size_t padding = 64;

  /// Never destroyed, since blocks may be kept in other statics.
  static block_pool& shared() {
    static auto* const pool = new block_pool;
    return *pool;
  }

  /// The capacity to ask for in order to hold `size` bytes. Two classes to a doubling waste under a third.
  static constexpr std::size_t capacity_for(std::size_t size) {
    if (!is_pooled(size)) return size;
    const std::size_t step = std::bit_floor(size) / 2;
    return (size + step - 1) / step * step;
  }

  char* allocate(std::size_t capacity) {
    if (is_pooled(capacity)) {
      const std::lock_guard lock(mutex_);
      if (auto& spare = spares_[capacity]; !spare.empty()) {
        char* const data = spare.back();
        spare.pop_back();
        spare_bytes_ -= capacity;
        return data;
      }
    }
    return static_cast<char*>(::operator new(capacity + 2 * padding)) + padding;
  }

  void release(char* data, std::size_t capacity) {
    if (is_pooled(capacity)) {
      const std::lock_guard lock(mutex_);
      if (spare_bytes_ + capacity <= max_spare_bytes) {
        spares_[capacity].push_back(data);
        spare_bytes_ += capacity;
        return;
      }
    }
    ::operator delete(data - padding);
  }

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t max_spare_bytes = 0;  // Recycling would hide a use after free.
#else
  static constexpr std::size_t max_spare_bytes = std::size_t{256} << 20;
#endif

  static constexpr bool is_pooled(std::size_t size) { return size >= (8U << 10) && size <= (8U << 20); }

  std::mutex mutex_;
  std::map<std::size_t, std::vector<char*>> spares_;
  std::size_t spare_bytes_ = 0;
};

}  // namespace streamload::detail
