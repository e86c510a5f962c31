#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <streamload/core/error.hpp>
#include <streamload/table/column.hpp>
#include <streamload/table/number.hpp>

// Ways to give values to a column whose size and NULLs are set.

namespace streamload::detail::pq {

/// Calls `visit(row)` for each NULL.
void for_each_null(const column& of, const auto& visit) {
  for (std::size_t first = 0; of.null_count != 0 && first < of.size; first += 64) {
    auto nulls = ~load_unaligned<std::uint64_t>(of.validity.data() + first / 8);
    if (of.size - first < 64) nulls &= (std::uint64_t{1} << (of.size - first)) - 1;
    for (; nulls != 0; nulls &= nulls - 1) visit(first + static_cast<std::size_t>(std::countr_zero(nulls)));
  }
}

/// `value_at(row)` is asked about NULLs too, which keeps branches out of the loop.
template <class T>
void fill_values(column& made, const auto& value_at) {
  const std::size_t rows = made.size;
  buffer values(rows * sizeof(T));
  T* const out = values.as<T>();
  for (std::size_t row = 0; row < rows; ++row) out[row] = value_at(row);
  for_each_null(made, [out](std::size_t row) { out[row] = T{}; });
  made.data = std::move(values).freeze(rows * sizeof(T));
}

/// Views of `text`, in which a row's value lies from `start_of(row)` to `start_of(row + 1)`.
void fill_views(column& made, std::string_view text, const auto& start_of) {
  if (text.size() >= 1U << 31) throw error(error_kind::limit, "one column of a batch holds at most 2 GiB");
  made.texts = std::make_shared<const std::vector<block>>(1, block::copy_of(text));
  const char* const bytes = made.texts->front().data();
  fill_values<text_view>(made, [&](std::size_t row) {
    const auto start = static_cast<std::uint32_t>(start_of(row));
    const auto size = static_cast<std::uint32_t>(start_of(row + 1)) - start;
    // The block's padding allows one wide load, where `text_view::of` would call memcpy.
    const bool is_inline = size <= text_view::max_inline;
    const uint128 kept =
        load_unaligned<uint128>(bytes + start) & ((uint128{1} << 8 * (is_inline ? size : 4)) - 1);
    return std::bit_cast<text_view>(size | kept << 32 | uint128{is_inline ? 0 : start} << 96);
  });
}

/// Texts that `text_at(row)` makes, for the rows that have a value.
void fill_texts(column& made, const auto& text_at) {
  std::string joined;
  std::vector<std::size_t> starts{0};
  for (std::size_t row = 0; row < made.size; ++row) {
    if (!made.is_null(row)) joined += text_at(row);
    starts.push_back(joined.size());
  }
  fill_views(made, joined, [&](std::size_t row) { return starts[row]; });
}

/// A bit for each of `count` rows.
block bits_of(std::size_t count, const auto& is_set) {
  buffer bits((count + 7) / 8);
  std::ranges::fill(bits.span(), 0);
  for (std::size_t row = 0; row < count; ++row) {
    if (is_set(row)) bits.as<std::uint8_t>()[row / 8] |= static_cast<std::uint8_t>(1U << row % 8);
  }
  return std::move(bits).freeze((count + 7) / 8);
}

}  // namespace streamload::detail::pq
