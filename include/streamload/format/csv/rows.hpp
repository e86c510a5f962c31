#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <simdjson.h>

#include <streamload/core/error.hpp>
#include <streamload/format/csv/layout.hpp>
#include <streamload/format/csv/options.hpp>
#include <streamload/format/csv/segment.hpp>
#include <streamload/format/parse_context.hpp>

namespace streamload::detail {

/// All that it takes to read one object's rows, in any order.
struct csv_plan {
  csv options;
  csv_layout layout;
  std::shared_ptr<const named_columns> columns{};

  [[nodiscard]] bool is_comment(std::string_view row, bool is_ragged) const {
    return options.comment ? row.starts_with(*options.comment)
                           : layout.has_comments && is_ragged && row.starts_with('#');
  }
};

inline std::string not_utf8_message(std::string_view text) {
  return excerpt(text) + " is not UTF-8; name the file's encoding, as in #encoding=cp1252";
}

/// A reject if text follows one of the row's closing quotes.
inline std::optional<reject> find_bad_quote(const csv_segment& segment, std::size_t position,
                                            const csv_dialect& dialect) {
  if (!segment.index.text_after_quote) return std::nullopt;
  // The segment's index knows only of its first.
  const std::string_view row = segment.row_text(position);
  const auto at =
      csv_scanner(dialect).scan(segment.text.slice(segment.offset_of(row), row.size())).text_after_quote;
  if (!at) return std::nullopt;
  return reject{segment.line_of(row.substr(*at)), "", text_after_quote_message(row, *at), std::string(row)};
}

/// A reject if one of the row's fields is not UTF-8. `names` may be too few.
inline std::optional<reject> find_bad_bytes(const csv_segment& segment, std::size_t position,
                                            const std::vector<std::string>& names) {
  for (std::size_t c = 0; segment.index.has_non_ascii && c < segment.width(position); ++c) {
    const std::string_view text = segment.field(position, c);
    if (!simdjson::validate_utf8(text))
      return reject{segment.line_of(text), c < names.size() ? names[c] : "", not_utf8_message(text),
                    std::string(segment.row_text(position))};
  }
  return std::nullopt;
}

/// The rows of some segments that are to be loaded, and an account of the others.
class csv_row_filter {
 public:
  /// Stands for an empty line that is to be loaded as NULLs.
  static constexpr std::uint32_t empty_row = ~0U;

  explicit csv_row_filter(const csv_plan& plan) : plan_(&plan), width_(plan.columns->names->size()) {}

  /// Writes the segment's good rows to `out`, and gives the end of them.
  std::uint32_t* filter(const csv_segment& segment, std::uint32_t* out) {
    const auto ends = segment.row_ends;
    const auto separators = segment.index.separators;
    const bool is_suspect = segment.index.text_after_quote || plan_->options.comment ||
                            (segment.index.has_non_ascii && segment.rows() != 0 &&
                             !simdjson::validate_utf8(segment.between(ends.front(), ends.back())));
    const std::size_t width = width_;
    // With one column, an empty line is a NULL.
    const std::size_t longest_blank = width == 1 ? 0 : (segment.index.padded ? 2 * width : width + 1);
    for (std::size_t i = 0; i + 1 < ends.size(); ++i) {
      if (is_suspect || ends[i + 1] - ends[i] != width ||
          separators[ends[i + 1]] - separators[ends[i]] <= longest_blank) [[unlikely]] {
        if (const auto row = examine(segment, i)) *out++ = *row;
        if (failure) break;
      } else {
        *out++ = ends[i];
      }
    }
    return out;
  }

  std::vector<reject> rejects;
  std::size_t blank_rows = 0;
  std::optional<error> failure;  ///< Of a row that cannot be set aside. No row after it is looked at.

 private:
  std::optional<std::uint32_t> examine(const csv_segment& segment, std::size_t position) {
    const std::string_view row = segment.row_text(position);
    const std::size_t width = segment.width(position);
    const bool is_bare =
        row.size() == width - 1 || ((width != width_ || segment.index.padded) && segment.is_blank(position));
    if (is_bare && width_ > 1 && plan_->options.keep_empty_rows) return empty_row;
    if ((is_bare && width_ > 1) || plan_->is_comment(row, width != width_)) {
      ++blank_rows;
      return std::nullopt;
    }
    auto bad = find_bad_quote(segment, position, plan_->layout.dialect);
    if (bad && row.find_first_of("\r\n") != row.npos) {
      // Good rows may have been swallowed by the quotes.
      failure.emplace(error_kind::bad_data, bad->reason, place{.line = bad->line});
      return std::nullopt;
    }
    if (!bad) bad = find_bad_bytes(segment, position, *plan_->columns->names);
    const bool fits = width == width_ || (plan_->layout.width_before_last_delimiter != 0 &&
                                          segment.has_delimiter_after(position, width_));
    if (!bad && fits) return segment.row_ends[position];
    rejects.push_back(bad ? std::move(*bad)
                          : reject{segment.line_of(row), "",
                                   fmt::format("expected {} fields but found {} in {}{}", width_, width,
                                               excerpt(row), plan_->layout.ragged_advice),
                                   std::string(row)});
    return std::nullopt;
  }

  const csv_plan* plan_;
  std::size_t width_;
};

}  // namespace streamload::detail
