#pragma once

#include <cstddef>
#include <utility>

#include <streamload/core/budget.hpp>
#include <streamload/core/strand.hpp>

namespace streamload::detail::pq {

/// Bytes that count against the run's budget for as long as this lives.
class reservation {
 public:
  reservation() = default;
  reservation(reservation&& other) noexcept
      : memory_(other.memory_), bytes_(std::exchange(other.bytes_, 0)) {}
  ~reservation() { memory_->refund(bytes_); }

  void add(std::size_t bytes) noexcept {
    memory_->charge(bytes);
    bytes_ += bytes;
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

 private:
  budget* memory_ = this_run().memory;
  std::size_t bytes_ = 0;
};

}  // namespace streamload::detail::pq
