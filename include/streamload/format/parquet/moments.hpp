#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <fmt/format.h>

#include <streamload/format/parquet/types.hpp>
#include <streamload/table/moment.hpp>
#include <streamload/table/value_text.hpp>

namespace streamload::detail::pq {

/// A date, time or timestamp, with room for any that Parquet can store.
struct instant {
  int128 micros;
  std::int64_t nanos = 0;  ///< Past `micros`: 0 to 999.
};

inline constexpr std::int64_t julian_day_of_1970 = 2'440'588;

/// Whether both DuckDB and PostgreSQL can hold it: from 4714-11-24 BC, and up to the year 294246.
inline bool is_storable(const instant& value) {
  constexpr std::int64_t first = -julian_day_of_1970 * micros_per_day;
  constexpr std::int64_t end = 106'751'982 * micros_per_day;
  return value.nanos == 0 && value.micros >= first && value.micros < end;
}

inline instant from_nanos(std::int64_t nanos) {
  const std::int64_t rest = nanos % 1000;
  return rest < 0 ? instant{nanos / 1000 - 1, rest + 1000} : instant{nanos / 1000, rest};
}

/// From the nanoseconds of a day, and then its Julian number.
inline instant from_int96(const char* bytes) {
  using limits = std::numeric_limits<std::int64_t>;
  instant value = from_nanos(load_unaligned<std::int64_t>(bytes));
  const int128 julian = value.micros + int128{load_unaligned<std::int32_t>(bytes + 8)} * micros_per_day;
  value.micros = julian - julian_day_of_1970 * micros_per_day;
  // Spark counts Julian microseconds in 64 bits, which wrap around for its last few thousand years.
  if (julian >= limits::min() && value.micros < limits::min()) value.micros += int128{1} << 64;
  return value;
}

/// Calls `use` with a function from a row of `array` to its `instant`.
void with_instants(const ::arrow::ArrayData& array, const auto& use) {
  const auto scaled = [&]<class T>(const T* values, std::int64_t micros) {
    use([values, micros](std::size_t row) { return instant{int128{values[row]} * micros}; });
  };
  if (array.type->id() == ::arrow::Type::FIXED_SIZE_BINARY) {
    const char* const bytes = array.GetValues<char>(1, array.offset * int96_bytes);
    use([bytes](std::size_t row) { return from_int96(bytes + row * int96_bytes); });
  } else if (array.type->byte_width() == 4) {
    scaled(array.GetValues<std::int32_t>(1),
           array.type->id() == ::arrow::Type::DATE32 ? micros_per_day : 1000);
  } else if (const auto unit = unit_of(*array.type); unit == ::arrow::TimeUnit::NANO) {
    use([values = array.GetValues<std::int64_t>(1)](std::size_t row) { return from_nanos(values[row]); });
  } else {
    scaled(array.GetValues<std::int64_t>(1), unit == ::arrow::TimeUnit::MILLI ? 1000 : 1);
  }
}

/// As `value_text` spells it, but always with nine digits for a column of nanoseconds.
inline std::string instant_text(const instant& value, const node& shape) {
  const auto of_day =
      static_cast<std::int64_t>((value.micros % micros_per_day + micros_per_day) % micros_per_day);
  const auto days = static_cast<std::int64_t>((value.micros - of_day) / micros_per_day);
  const type_id kind = shape.type.id;
  if (kind == type_id::date) return date_text(days);
  const std::int64_t micros = kind == type_id::time && days == 1 ? of_day + micros_per_day : of_day;
  const std::int64_t part = micros % micros_per_second;
  std::string time = shape.has_nanoseconds
                         ? fmt::format("{}.{:06}{:03}", time_text(micros - part), part, value.nanos)
                         : time_text(micros);
  if (kind == type_id::time) return time;
  return fmt::format("{} {}{}", date_text(days), time, kind == type_id::timestamptz ? "Z" : "");
}

}  // namespace streamload::detail::pq
