#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <streamload/core/block.hpp>
#include <streamload/core/error.hpp>
#include <streamload/format/csv/scanner.hpp>

namespace streamload::detail {

/// The line breaks that start after the first byte of `text`.
inline std::uint64_t breaks_after_first_byte(std::string_view text) {
  std::uint64_t breaks = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    breaks += text[i] == '\r' || (text[i] == '\n' && text[i - 1] != '\r') ? 1U : 0U;
  }
  return breaks;
}

/// Whole rows that lie in one block. A row goes by the number of the separator before it, so its field `c`
/// lies between the separators `row + c` and `row + c + 1`.
struct csv_segment {
  block text;
  csv_index index;
  std::span<std::uint32_t> row_ends;  ///< From the one before the first row to that of the last.
  std::uint32_t anchor;               ///< The offset of a row end,
  std::uint64_t line_after_anchor;    ///< and the number of the line that follows it.

  [[nodiscard]] std::size_t rows() const { return row_ends.size() - 1; }

  /// The offset of the first byte after a separator.
  [[nodiscard]] std::uint32_t after(std::uint32_t separator) const {
    const std::uint32_t at = index.separators[separator];
    return at + (text.data()[at] == '\r' && at + 1 < text.size() && text.data()[at + 1] == '\n' ? 2 : 1);
  }

  /// The text between two separators, quotes and all.
  [[nodiscard]] std::string_view between(std::uint32_t first, std::uint32_t last) const {
    return {text.data() + after(first), text.data() + index.separators[last]};
  }

  [[nodiscard]] std::uint32_t offset_of(std::string_view part) const {
    return static_cast<std::uint32_t>(part.data() - text.data());
  }

  /// For errors only, as it counts.
  [[nodiscard]] std::uint64_t line_at(std::uint32_t offset) const {
    return line_after_anchor + breaks_after_first_byte(text.view().substr(anchor, offset - anchor));
  }

  /// Throws if a closing quote is wrongly followed at or before `offset`.
  void check_quotes_up_to(std::size_t offset) const {
    if (!index.text_after_quote || *index.text_after_quote > offset) return;
    const std::uint32_t at = std::max(*index.text_after_quote, anchor + 1);
    const std::size_t from = std::max(at, anchor + 41) - 40;
    const std::string_view near = text.view().substr(
        from, std::min(text.view().find_first_of("\r\n", at), at + std::size_t{40}) - from);
    throw error(
        error_kind::bad_data,
        fmt::format("text follows a closing quote in {}; inside a quoted field, the escape for a quote is "
                    "to write it twice",
                    excerpt(near)),
        {.line = line_at(at)});
  }
};

}  // namespace streamload::detail
