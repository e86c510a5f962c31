#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include <fmt/format.h>

#include <streamload/table/column.hpp>
#include <streamload/table/moment.hpp>

namespace streamload {
namespace detail {

inline std::string date_text(std::int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

inline std::string time_text(std::int64_t micros) {
  const std::int64_t seconds = micros / micros_per_second;
  const std::int64_t part = micros % micros_per_second;
  return fmt::format("{:02}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                     part == 0 ? "" : fmt::format(".{:06}", part));
}

inline std::string timestamp_text(std::int64_t micros) {
  const std::int64_t days = std::chrono::floor<std::chrono::days>(std::chrono::microseconds(micros)).count();
  return date_text(days) + ' ' + time_text(micros - days * micros_per_day);
}

inline std::string decimal_text(int128 value, std::size_t scale) {
  std::string text = fmt::format("{:0{}}", value < 0 ? -value : value, scale + 1);
  if (scale != 0) text.insert(text.size() - scale, 1, '.');
  return value < 0 ? '-' + text : text;
}

}  // namespace detail

/// A value in the spelling that reads back as the same; empty for a NULL.
inline std::string value_text(const column& from, std::size_t row) {
  using namespace detail;
  switch (from.is_null(row) ? type_id::null : from.type.id) {
    case type_id::boolean: return from.boolean(row) ? "true" : "false";
    case type_id::bigint: return fmt::to_string(from.values<std::int64_t>()[row]);
    case type_id::decimal: return decimal_text(from.values<int128>()[row], from.type.scale);
    case type_id::float64: return fmt::to_string(from.values<double>()[row]);
    case type_id::date: return date_text(from.values<std::int32_t>()[row]);
    case type_id::time: return time_text(from.values<std::int64_t>()[row]);
    case type_id::timestamp: return timestamp_text(from.values<std::int64_t>()[row]);
    case type_id::timestamptz: return timestamp_text(from.values<std::int64_t>()[row]) + 'Z';
    case type_id::text: return std::string(from.text(row));
    case type_id::null: break;
  }
  return "";
}

}  // namespace streamload
