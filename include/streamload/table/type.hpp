#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/ascii.hpp>
#include <streamload/core/error.hpp>

namespace streamload {

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

enum class type_id : std::uint8_t {
  null,         ///< Nothing but NULLs so far.
  boolean,      ///< One bit.
  bigint,       ///< `std::int64_t`.
  decimal,      ///< `int128`, in units of the last place.
  float64,      ///< `double`.
  date,         ///< `std::int32_t` days since 1970.
  time,         ///< `std::int64_t` microseconds since midnight.
  timestamp,    ///< `std::int64_t` microseconds since 1970, in no zone.
  timestamptz,  ///< Likewise, in UTC.
  text,         ///< `text_view`, of valid UTF-8.
};

inline constexpr int max_decimal_digits = 38;
inline constexpr std::size_t max_columns = 10'000;

struct data_type {
  type_id id = type_id::null;
  std::uint8_t precision = 0;  ///< For a decimal.
  std::uint8_t scale = 0;

  bool operator==(const data_type&) const = default;
};

struct field {
  std::string name;
  data_type type;

  bool operator==(const field&) const = default;
};

using schema = std::vector<field>;

namespace detail {

inline constexpr std::array<std::string_view, 10> type_names{
    "null", "bool", "bigint", "decimal", "double", "date", "time", "timestamp", "timestamptz", "text"};

}  // namespace detail

inline std::string to_string(data_type type) {
  if (type.id == type_id::decimal) return fmt::format("decimal({},{})", type.precision, type.scale);
  return std::string(detail::type_names[static_cast<std::size_t>(type.id)]);
}

/// The inverse of `to_string`, in any case.
inline data_type parse_type(std::string_view text) {
  const std::string name = lower_case(trimmed(text));
  if (constexpr std::string_view opening = "decimal("; name.starts_with(opening) && name.ends_with(')')) {
    const auto sizes = std::string_view(name).substr(opening.size(), name.size() - opening.size() - 1);
    const std::size_t comma = sizes.find(',');
    const auto precision = to_integer<std::uint8_t>(trimmed(sizes.substr(0, comma)));
    const auto scale = to_integer<std::uint8_t>(comma == sizes.npos ? "0" : trimmed(sizes.substr(comma + 1)));
    if (precision && scale && *precision >= 1 && *precision <= max_decimal_digits && *scale <= *precision) {
      return {type_id::decimal, *precision, *scale};
    }
  }
  const auto id =
      static_cast<type_id>(std::ranges::find(detail::type_names, name) - detail::type_names.begin());
  if (id != type_id::null && id != type_id::decimal && id <= type_id::text) return {id};
  throw error(error_kind::usage, excerpt(text) +
                                     " is not a type; use bool, bigint, decimal(p,s) with p up to 38, "
                                     "double, date, time, timestamp, timestamptz or text");
}

}  // namespace streamload
