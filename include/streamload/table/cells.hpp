#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <streamload/table/spelling.hpp>
#include <streamload/table/type.hpp>

namespace streamload {

/// Where one value's text lies in a block.
struct cell {
  std::uint32_t begin;
  std::uint32_t end;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
};

/// A text that had escapes. Without them it lies in the next block, at the same offset.
struct unescaped_cell {
  std::uint32_t row;
  std::uint32_t size;
};

/// Consecutive values of one column, as text: one tile of it.
struct cells {
  /// Few enough that a tile's text stays in the first-level cache while all its columns are converted.
  static constexpr std::size_t max_rows = 128;

  /// Vector code reads on past the end of `places`. So many must exist there, and be empty.
  static constexpr std::size_t padding = 8;

  const char* text;                              ///< The data of a block,
  std::uint32_t block_index;                     ///< which is this one of the column's.
  std::span<const cell> places;                  ///< An empty one is NULL,
  std::span<const std::uint32_t> empty_texts{};  ///< unless it is among these rows.
  std::span<const unescaped_cell> unescaped{};
  const char* unescaped_text = nullptr;  ///< The data of the next block, if there are any of those.
  spelling spelled{};
  bool is_json = false;  ///< Whether every text is known to be valid JSON.

  [[nodiscard]] std::size_t size() const { return places.size(); }
  [[nodiscard]] std::string_view operator[](std::size_t row) const {
    return {text + places[row].begin, places[row].size()};
  }

  /// The text without its escapes. JSON writers put them in dates too, as in `01\/02\/2024`.
  [[nodiscard, gnu::always_inline]] std::string_view value(std::size_t row) const {
    if (unescaped.empty()) [[likely]]
      return (*this)[row];
    const auto found = std::ranges::lower_bound(unescaped, row, {}, &unescaped_cell::row);
    if (found == unescaped.end() || found->row != row) return (*this)[row];
    return {unescaped_text + places[row].begin, found->size};
  }
};

/// A bit for each row of a tile.
using tile_bits = uint128;

}  // namespace streamload
