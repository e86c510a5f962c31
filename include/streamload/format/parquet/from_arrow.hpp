#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include <arrow/array/data.h>
#include <arrow/util/bitmap_ops.h>

#include <streamload/format/parquet/fill.hpp>
#include <streamload/format/parquet/moments.hpp>
#include <streamload/format/parquet/numbers.hpp>
#include <streamload/format/parquet/texts.hpp>
#include <streamload/format/parquet/types.hpp>
#include <streamload/table/make_column.hpp>

namespace streamload::detail::pq {

/// Copies the arrays that libparquet decodes into columns.
class array_converter {
 public:
  /// With `spells_moments`, every date, time and timestamp becomes text.
  array_converter(std::size_t max_value_bytes, bool spells_moments)
      : max_value_bytes_(max_value_bytes), spells_moments_(spells_moments) {}

  /// `fault` is told of each row with a value that breaks its own type. The value stays, so the row must go.
  /// `record` is the one that `array` is a field of.
  column convert(const ::arrow::ArrayData& array, const node& shape, const misfit_handler& fault,
                 const column* record = nullptr) {
    column made{.type = shape.type, .size = static_cast<std::size_t>(array.length)};
    if (made.size == 0 || array.type->id() == ::arrow::Type::NA) return null_column(made.type, made.size);
    fill_validity(made, array, record);
    switch (made.type.id) {
      case type_id::boolean: made.data = masked_bits(array, 1, &made); break;
      case type_id::date:
      case type_id::time:
      case type_id::timestamp:
      case type_id::timestamptz: fill_moments(made, array, shape, fault); break;
      case type_id::text:
      case type_id::json:
      case type_id::binary: fill_strings(made, array, fault); break;
      case type_id::list:
      case type_id::map: fill_list(made, array, shape, fault); break;
      case type_id::record: fill_record(made, array, shape, fault); break;
      default:
        array.type->id() == ::arrow::Type::DECIMAL128 ? fill_decimals(made, array, fault)
                                                      : fill_numbers(made, array);
    }
    return made;
  }

  /// Whether a moment was too fine or too far for its type. If so, the column is wrong, and needs spelling.
  [[nodiscard]] bool needs_spelling() const noexcept { return needs_spelling_; }

 private:
  // The bits of one of the array's buffers, cleared where `mask` has a NULL.
  static block masked_bits(const ::arrow::ArrayData& array, int index, const column* mask) {
    const auto size = static_cast<std::size_t>(array.length + 7) / 8;
    buffer bits(size);
    std::ranges::fill(bits.span(), 0);
    ::arrow::internal::CopyBitmap(array.GetValues<std::uint8_t>(index, 0), array.offset, array.length,
                                  bits.as<std::uint8_t>(), 0);
    for (std::size_t i = 0; mask != nullptr && mask->null_count != 0 && i < size; ++i)
      bits.data()[i] &= mask->validity.data()[i];
    return std::move(bits).freeze(size);
  }

  // A required field of a NULL record has no bitmap to say so, and any bytes for a value.
  static void fill_validity(column& made, const ::arrow::ArrayData& array, const column* record) {
    if (array.GetNullCount() != 0) {
      made.validity = masked_bits(array, 0, record);
      const auto* const bits = reinterpret_cast<const std::uint8_t*>(made.validity.data());
      made.null_count =
          made.size - static_cast<std::size_t>(::arrow::internal::CountSetBits(bits, 0, array.length));
    } else if (record != nullptr) {
      made.validity = record->validity;
      made.null_count = record->null_count;
    }
  }

  void fill_moments(column& made, const ::arrow::ArrayData& array, const node& shape,
                    const misfit_handler& fault) {
    with_instants(array, [&](const auto& instant_at) {
      for (std::size_t row = 0; shape.type.id == type_id::time && row < made.size; ++row) {
        const int128 micros = instant_at(row).micros;
        if ((micros >= 0 && micros <= micros_per_day) || made.is_null(row)) continue;
        fault(row, fmt::format("{} microseconds after midnight is not a time of day", micros));
      }
      if (spells_moments_) {
        made.type = {type_id::text};
        fill_texts(made, [&](std::size_t row) { return instant_text(instant_at(row), shape); });
      } else {
        keep_moments(made, array, instant_at);
      }
    });
  }

  void keep_moments(column& made, const ::arrow::ArrayData& array, const auto& instant_at) {
    const bool is_time = made.type.id == type_id::time;
    for (std::size_t row = 0; row < made.size; ++row) {
      const instant value = instant_at(row);
      if (!(is_time ? value.nanos == 0 : is_storable(value)) && !made.is_null(row)) needs_spelling_ = true;
    }
    if (made.type.id == type_id::date) return fill_widened<std::int32_t, std::int32_t>(made, array);
    fill_values<std::int64_t>(
        made, [&](std::size_t row) { return static_cast<std::int64_t>(instant_at(row).micros); });
  }

  void fill_strings(column& made, const ::arrow::ArrayData& array, const misfit_handler& fault) const {
    if (made.type.narrow == narrow_type::uuid) return fill_uuids(made, array);
    if (array.type->id() == ::arrow::Type::DECIMAL256) return fill_long_decimals(made, array);
    fill_bytes(made, array);
    check_sizes(made, max_value_bytes_);
    if (made.type.id == type_id::text) check_utf8(made, fault);
    if (made.type.id == type_id::json) check_json(made, fault);
  }

  void fill_list(column& made, const ::arrow::ArrayData& array, const node& shape,
                 const misfit_handler& fault) {
    const std::span offsets(array.GetValues<std::int32_t>(1), made.size + 1);
    made.data = block::copy_of({reinterpret_cast<const char*>(offsets.data()), offsets.size_bytes()});
    const misfit_handler item_fault = [&](std::size_t item, std::string reason) {
      const auto after = std::ranges::upper_bound(offsets, static_cast<std::int32_t>(item));
      fault(static_cast<std::size_t>(after - offsets.begin() - 1), std::move(reason));
    };
    const auto items = array.child_data.at(0)->Slice(0, offsets.back());
    made.children.push_back(convert(*items, shape.children.front(), item_fault));
  }

  void fill_record(column& made, const ::arrow::ArrayData& array, const node& shape,
                   const misfit_handler& fault) {
    for (std::size_t i = 0; i < shape.children.size(); ++i) {
      const auto values = array.child_data.at(i)->Slice(array.offset, array.length);
      made.children.push_back(convert(*values, shape.children[i], fault, &made));
    }
  }

  std::size_t max_value_bytes_;
  bool spells_moments_;
  bool needs_spelling_ = false;
};

}  // namespace streamload::detail::pq
