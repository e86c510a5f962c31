#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <simdjson.h>

#include <streamload/core/error.hpp>
#include <streamload/table/column_builder.hpp>
#include <streamload/table/value_text.hpp>

namespace streamload {

inline std::string misfit_message(std::string_view text, data_type type) {
  return fmt::format("{} does not fit the column's type, {}", excerpt(text), to_string(type));
}

/// A column of the declared `type`, from its values as text. Throws, naming `where`, if one does not fit.
inline column make_column(data_type type, std::span<const std::optional<std::string>> values,
                          const place& where = {}, isa instructions = best_isa()) {
  std::string joined;
  for (const auto& value : values) {
    if (value && !simdjson::validate_utf8(*value))
      throw error(error_kind::bad_data, excerpt(*value) + " is not UTF-8", where);
    joined += value.value_or("");
  }
  if (joined.size() >= 1U << 31)
    throw error(error_kind::limit, "one column of a batch holds at most 2 GiB", where);
  const auto blocks = std::make_shared<const std::vector<block>>(1, block::copy_of(joined));

  column_builder builder(type, values.size(), blocks, instructions);
  for (std::uint32_t end = 0; !values.empty();
       values = values.subspan(std::min(values.size(), cells::max_rows))) {
    std::array<cell, cells::max_rows> places{};
    std::vector<std::uint32_t> empty_texts;
    std::uint32_t rows = 0;
    for (; rows < std::min(values.size(), cells::max_rows); ++rows) {
      if (values[rows] == "") empty_texts.push_back(rows);
      places[rows] = {end, end + static_cast<std::uint32_t>(values[rows] ? values[rows]->size() : 0)};
      end = places[rows].end;
    }
    const cells tile{blocks->front().data(), 0, std::span(places).first(rows), empty_texts};
    const std::size_t taken = builder.append(tile);
    if (taken != rows) throw error(error_kind::bad_data, misfit_message(tile[taken], type), where);
  }
  column made = std::move(builder).finish();
  made.declared = true;
  return made;
}

/// `from` as another type. Going through text keeps to one definition of what fits a type.
inline column convert(const column& from, data_type type, const place& where = {}) {
  if (from.type == type) return from;
  std::vector<std::optional<std::string>> values(from.size);
  for (std::size_t row = 0; row < from.size; ++row) {
    if (!from.is_null(row)) values[row] = value_text(from, row);
  }
  return make_column(type, values, where);
}

}  // namespace streamload
