#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string_view>

#include <simdjson.h>

#include <streamload/core/isa.hpp>
#include <streamload/table/avx2/moments.hpp>
#include <streamload/table/avx2/numbers.hpp>
#include <streamload/table/avx2/texts.hpp>
#include <streamload/table/cells.hpp>
#include <streamload/table/column.hpp>
#include <streamload/table/readers.hpp>

namespace streamload::detail {

/// Reads one tile as one type: with a vector kernel if there is one, and then cell by cell for the rest.
class cell_reader {
 public:
  /// Adds the profile of what it reads to `seen`.
  cell_reader(const cells& input, isa instructions, profile& seen)
      : input_(&input), use_avx2_(instructions >= isa::avx2), seen_(&seen) {}

  /// Writes the values, and perhaps a few zeros after them. Gives the count, or the first row that does not
  /// fit.
  std::size_t read(const data_type& type, char* values) {
    values_ = values;
    if (type.id == type_id::json && !input_->is_json) {
      if (const std::size_t row = first_that_is_not_json(); row != input_->size()) return row;
    }
#ifdef __x86_64__
    if (use_avx2_ && type.narrow == narrow_type::none) return read_with_avx2(type);
#endif
    return read_one_by_one(type, all_rows());
  }

  [[nodiscard]] tile_bits empty_cells() const {
#ifdef __x86_64__
    if (use_avx2_ && input_->size() != 0)
      return avx2::find_empty(*input_) & (~tile_bits{} >> (cells::max_rows - input_->size()));
#endif
    tile_bits empty = 0;
    for (std::size_t row = input_->size(); row-- > 0;) empty = empty << 1 | ((*input_)[row].empty() ? 1 : 0);
    return empty;
  }

 private:
  [[nodiscard]] std::ranges::iota_view<std::size_t, std::size_t> all_rows() const {
    return std::views::iota(std::size_t{0}, input_->size());
  }

  template <class T>
  [[nodiscard]] T* values() const {
    return reinterpret_cast<T*>(values_);
  }

#ifdef __x86_64__
  std::size_t read_with_avx2(const data_type& type) {
    row_set left;
    switch (type.id) {
      case type_id::bigint: *seen_ |= avx2::read_numbers(*input_, values<std::int64_t>(), left); break;
      case type_id::float64: *seen_ |= avx2::read_numbers(*input_, values<double>(), left); break;
      case type_id::date: *seen_ |= avx2::read_dates(*input_, values<std::int32_t>(), left); break;
      case type_id::text:
      case type_id::json:
      case type_id::binary: avx2::make_views(*input_, values<text_view>()); break;
      case type_id::timestamp:
      case type_id::timestamptz:
        if (read_timestamps_with_avx2(type, left)) break;
        [[fallthrough]];  // To find the first that does not fit.
      default: return read_one_by_one(type, all_rows());
    }
    return left.begin() == left.end() ? input_->size() : read_one_by_one(type, left);
  }

  bool read_timestamps_with_avx2(const data_type& type, row_set& left) {
    row_set unfinished;
    profile seen = avx2::read_timestamps(*input_, values<std::int64_t>(), unfinished, left);
    for (const std::size_t row : unfinished) {
      std::int64_t& value = values<std::int64_t>()[row];
      std::string_view rest = (*input_)[row].substr(avx2::whole_seconds_size);
      const auto part = take_micros(rest);
      const moment found = part ? in_zone(value + *part, rest) : moment{};
      value = found.micros;
      seen.traits |= found.kind;
    }
    if (!seen.has_only(moments_for(type))) return false;
    *seen_ |= seen;
    return true;
  }
#endif

  [[nodiscard]] std::size_t first_that_is_not_json() const {
    simdjson::dom::parser parser;
    for (const std::size_t row : all_rows()) {
      const std::string_view text = input_->value(row);
      const auto failure = text.empty() ? simdjson::SUCCESS : parser.parse(text.data(), text.size()).error();
      if (failure != simdjson::SUCCESS) return row;
    }
    return input_->size();
  }

  static unsigned moments_for(const data_type& type) {
    return type.id == type_id::timestamptz ? profile::timestamptz : profile::date | profile::timestamp;
  }

  std::size_t read_one_by_one(const data_type& type, const auto& rows) {
    switch (type.id) {
      case type_id::boolean: return read_with(boolean_reader{}, rows);
      case type_id::bigint: return read_with(bigint_reader{{}, type.narrow}, rows);
      case type_id::decimal: return read_with(decimal_reader{{}, type}, rows);
      case type_id::float64: return read_with(double_reader{{}, type.narrow}, rows);
      case type_id::date: return read_with(date_reader{}, rows);
      case type_id::time: return read_with(time_reader{}, rows);
      case type_id::timestamp:
      case type_id::timestamptz: return read_with(moment_reader{{}, moments_for(type)}, rows);
      case type_id::text:
      case type_id::json:
      case type_id::binary:
        for (const std::size_t row : rows) {
          const cell place = input_->places[row];
          values<text_view>()[row] =
              text_view::of(input_->text, input_->block_index, place.begin, place.size());
        }
        return input_->size();
      default: break;  // No text is a value of the others.
    }
    const auto first_value = std::ranges::find_if(input_->places, [](cell each) { return each.size() != 0; });
    return static_cast<std::size_t>(first_value - input_->places.begin());
  }

  template <class Reader>
  std::size_t read_with(Reader reader, const auto& rows) {
    const cells tile = *input_;
    auto* const out = values<typename Reader::value_type>();
    for (const std::size_t row : rows) {
      out[row] = {};
      if (!tile[row].empty() && !read_spelled(reader, tile.value(row), tile.spelled, out[row])) return row;
    }
    *seen_ |= reader.seen;
    return tile.size();
  }

  const cells* input_;
  [[maybe_unused]] bool use_avx2_;
  profile* seen_;
  char* values_ = nullptr;
};

}  // namespace streamload::detail
