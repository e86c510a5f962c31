#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>

#include <streamload/format/parquet/fill.hpp>
#include <streamload/table/make_column.hpp>

namespace streamload::detail::pq {

template <class From, class To>
void fill_widened(column& made, const ::arrow::ArrayData& array) {
  fill_values<To>(made,
                  [from = array.GetValues<From>(1)](std::size_t row) { return static_cast<To>(from[row]); });
}

/// Integers and floats of any width.
inline void fill_numbers(column& made, const ::arrow::ArrayData& array) {
  using id = ::arrow::Type;
  switch (array.type->id()) {
    case id::INT8: return fill_widened<std::int8_t, std::int64_t>(made, array);
    case id::INT16: return fill_widened<std::int16_t, std::int64_t>(made, array);
    case id::INT32: return fill_widened<std::int32_t, std::int64_t>(made, array);
    case id::INT64: return fill_widened<std::int64_t, std::int64_t>(made, array);
    case id::UINT8: return fill_widened<std::uint8_t, std::int64_t>(made, array);
    case id::UINT16: return fill_widened<std::uint16_t, std::int64_t>(made, array);
    case id::UINT32: return fill_widened<std::uint32_t, std::int64_t>(made, array);
    case id::UINT64: return fill_widened<std::uint64_t, int128>(made, array);
    case id::FLOAT: return fill_widened<float, double>(made, array);
    case id::DOUBLE: return fill_widened<double, double>(made, array);
    default:
      return fill_values<double>(made, [halves = array.GetValues<std::uint16_t>(1)](std::size_t row) {
        return ::arrow::util::Float16::FromBits(halves[row]).ToDouble();
      });
  }
}

/// Nothing makes a writer keep to the precision that it states, so `fault` is told of values beyond it.
inline void fill_decimals(column& made, const ::arrow::ArrayData& array, const misfit_handler& fault) {
  const char* const bytes = array.GetValues<char>(1, array.offset * array.type->byte_width());
  fill_values<int128>(
      made, [bytes](std::size_t row) { return load_unaligned<int128>(bytes + row * sizeof(int128)); });
  const auto bound = static_cast<int128>(powers_of_ten[made.type.precision]);
  const int128* const values = made.values<int128>().data();
  for (std::size_t row = 0; row < made.size; ++row) {
    if (values[row] <= -bound || values[row] >= bound)
      fault(row, misfit_message(value_text(made, row), made.type));
  }
}

/// Decimals of over 38 digits, as text.
inline void fill_long_decimals(column& made, const ::arrow::ArrayData& array) {
  const auto scale = static_cast<std::size_t>(static_cast<const ::arrow::DecimalType&>(*array.type).scale());
  const auto* const bytes = array.GetValues<std::uint8_t>(1, array.offset * array.type->byte_width());
  fill_texts(made, [&](std::size_t row) {
    // Arrow's own spelling with a scale turns to exponents.
    std::string text = ::arrow::Decimal256(bytes + row * sizeof(::arrow::Decimal256)).ToIntegerString();
    const std::size_t sign = text.starts_with('-') ? 1 : 0;
    if (const std::size_t digits = text.size() - sign; digits <= scale)
      text.insert(sign, scale + 1 - digits, '0');
    if (scale != 0) text.insert(text.size() - scale, 1, '.');
    return text;
  });
}

}  // namespace streamload::detail::pq
