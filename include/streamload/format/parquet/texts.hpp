#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <fmt/format.h>
#include <simdjson.h>

#include <streamload/core/ascii.hpp>
#include <streamload/format/parquet/fill.hpp>
#include <streamload/table/make_column.hpp>

namespace streamload::detail::pq {

/// Strings or binaries of any layout, unchecked.
inline void fill_bytes(column& made, const ::arrow::ArrayData& array) {
  const auto by_offsets = [&](const auto* offsets) {
    const auto first = offsets[0];
    const std::string_view text(array.GetValues<char>(2, first),
                                static_cast<std::size_t>(offsets[made.size] - first));
    fill_views(made, text, [offsets, first](std::size_t row) { return offsets[row] - first; });
  };
  if (array.type->id() == ::arrow::Type::FIXED_SIZE_BINARY) {
    const auto width = static_cast<std::size_t>(array.type->byte_width());
    const std::string_view text(array.GetValues<char>(1, array.offset * array.type->byte_width()),
                                made.size * width);
    fill_views(made, text, [width](std::size_t row) { return row * width; });
  } else if (::arrow::is_large_binary_like(array.type->id())) {
    by_offsets(array.GetValues<std::int64_t>(1));
  } else {
    by_offsets(array.GetValues<std::int32_t>(1));
  }
}

inline void fill_uuids(column& made, const ::arrow::ArrayData& array) {
  constexpr std::size_t width = 16;
  const char* const bytes = array.GetValues<char>(1, array.offset * array.type->byte_width());
  fill_texts(made, [bytes](std::size_t row) {
    std::string text = hex(std::string_view(bytes + row * width, width));
    for (const std::size_t dash : {8U, 13U, 18U, 23U}) text.insert(dash, 1, '-');
    return text;
  });
}

/// For a column from `fill_bytes`, as are the next two.
inline void check_sizes(const column& values, std::size_t max_bytes) {
  if (values.texts->front().size() <= max_bytes) return;
  for (const text_view& view : values.values<text_view>()) {
    if (view.size <= max_bytes) continue;
    throw error(error_kind::limit,
                fmt::format("a value of {} bytes is over max_record_bytes ({})", view.size, max_bytes));
  }
}

inline void check_utf8(const column& values, const misfit_handler& fault) {
  // If all the texts are valid together, and none starts inside a character, then each is valid.
  bool is_split = false;
  for (const text_view& view : values.values<text_view>()) is_split |= (view.prefix[0] & 0xC0) == 0x80;
  if (!is_split && simdjson::validate_utf8(values.texts->front().view())) return;
  for (std::size_t row = 0; row < values.size; ++row) {
    if (simdjson::validate_utf8(values.text(row))) continue;
    fault(row, excerpt(values.text(row)) + " is not UTF-8; columns (--columns) can declare it binary");
  }
}

inline void check_json(const column& values, const misfit_handler& fault) {
  simdjson::dom::parser parser;
  for (std::size_t row = 0; row < values.size; ++row) {
    const std::string_view text = values.text(row);
    if (values.is_null(row) || parser.parse(text.data(), text.size()).error() == simdjson::SUCCESS) continue;
    fault(row, misfit_message(text, values.type) + "; columns (--columns) can declare it text");
  }
}

}  // namespace streamload::detail::pq
