#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <simdjson.h>

#include <streamload/core/error.hpp>
#include <streamload/format/csv/segment.hpp>

namespace streamload::detail {

/// Whether the row at `position` of the segment is empty, or nothing but delimiters.
inline bool is_blank_row(const csv_segment& segment, std::size_t position) {
  const std::uint32_t row = segment.row_ends[position];
  const std::uint32_t end = segment.row_ends[position + 1];
  return segment.between(row, end).size() == end - row - 1;
}

/// Throws if a field of the row is not UTF-8. `names` may be too few.
inline void check_encoding(const csv_segment& segment, std::size_t position,
                           std::span<const std::string> names) {
  const std::uint32_t row = segment.row_ends[position];
  for (std::uint32_t c = 0; row + c < segment.row_ends[position + 1]; ++c) {
    const std::string_view text = segment.between(row + c, row + c + 1);
    if (simdjson::validate_utf8(text.data(), text.size())) continue;
    throw error(
        error_kind::bad_data, excerpt(text) + " is not UTF-8; save the file in that encoding",
        {.line = segment.line_at(segment.offset_of(text)), .column = c < names.size() ? names[c] : ""});
  }
}

/// Throws if the row is not well-formed text with a field for each of `names`.
inline void check_row(const csv_segment& segment, std::size_t position, std::span<const std::string> names) {
  const std::uint32_t row = segment.row_ends[position];
  const std::uint32_t end = segment.row_ends[position + 1];
  segment.check_quotes_up_to(segment.index.separators[end]);
  check_encoding(segment, position, names);
  if (end - row == names.size()) return;
  throw error(error_kind::bad_data,
              fmt::format("expected {} fields but found {} in {}", names.size(), end - row,
                          excerpt(segment.between(row, end))),
              {.line = segment.line_at(segment.after(row))});
}

/// Checks a segment's rows and gives those that are not blank. Its list of row ends is used up for that.
inline std::span<const std::uint32_t> take_rows(csv_segment& segment, std::span<const std::string> names) {
  const std::span<std::uint32_t> ends = segment.row_ends;
  const std::string_view all = segment.rows() == 0 ? "" : segment.between(ends.front(), ends.back());
  const bool suspect = segment.index.text_after_quote ||
                       (segment.index.has_non_ascii && !simdjson::validate_utf8(all.data(), all.size()));
  const auto separators = segment.index.separators;
  const std::size_t width = names.size();
  std::size_t kept = 0;
  for (std::size_t i = 0; i + 1 < ends.size(); ++i) {
    const bool is_ragged = ends[i + 1] - ends[i] != width;
    const bool is_short = separators[ends[i + 1]] - separators[ends[i]] <= width + 1;
    if (suspect || is_ragged || (is_short && width > 1)) [[unlikely]] {
      // With one column, an empty line is a NULL.
      if (is_blank_row(segment, i) && width > 1) continue;
      check_row(segment, i, names);
    }
    ends[kept++] = ends[i];
  }
  return ends.first(kept);
}

/// Writes the inside of a quoted field with its doubled quotes made single, and gives the end of that.
inline char* unescape(std::string_view inside, char quote, char* out) {
  for (std::size_t at = inside.find(quote); at != inside.npos; at = inside.find(quote)) {
    out = std::copy_n(inside.data(), at + 1, out);
    inside.remove_prefix(std::min(at + 2, inside.size()));
  }
  return std::ranges::copy(inside, out).out;
}

/// The fields of the segment's first row.
inline std::vector<std::string> first_row(const csv_segment& segment, char quote) {
  segment.check_quotes_up_to(segment.index.separators[segment.row_ends[1]]);
  check_encoding(segment, 0, {});
  std::vector<std::string> fields;
  for (std::uint32_t separator = segment.row_ends[0]; separator < segment.row_ends[1]; ++separator) {
    const std::string_view text = segment.between(separator, separator + 1);
    std::string& field = fields.emplace_back(text);
    if (!text.starts_with(quote)) continue;
    field.resize(static_cast<std::size_t>(unescape(text.substr(1, text.size() - 2), quote, field.data()) -
                                          field.data()));
  }
  return fields;
}

}  // namespace streamload::detail
