#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <streamload/table/cells.hpp>

namespace streamload::detail {

/// Some rows of a tile, in order.
class row_set {
 public:
  /// Adds `first + i` for each bit `i`.
  void add(std::size_t first, unsigned bits) {
    for (; bits != 0; bits &= bits - 1)
      rows_[size_++] = static_cast<std::uint8_t>(first + static_cast<unsigned>(std::countr_zero(bits)));
  }

  [[nodiscard]] const std::uint8_t* begin() const { return rows_.data(); }
  [[nodiscard]] const std::uint8_t* end() const { return rows_.data() + size_; }

 private:
  std::array<std::uint8_t, cells::max_rows> rows_;
  std::size_t size_ = 0;
};

}  // namespace streamload::detail
