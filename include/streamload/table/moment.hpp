#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <streamload/table/number.hpp>
#include <streamload/table/profile.hpp>

namespace streamload::detail {

inline constexpr std::int64_t micros_per_second = 1'000'000;
inline constexpr std::int64_t micros_per_day = 86'400 * micros_per_second;

/// Takes two digits that are below `limit`; negative if there are none. GCC keeps an optional in memory.
inline int take_two_digits(std::string_view& rest, int limit = 100) {
  if (rest.size() < 2 || !is_digit(rest[0]) || !is_digit(rest[1])) return -1;
  const int value = (rest[0] - '0') * 10 + (rest[1] - '0');
  rest.remove_prefix(2);
  return value < limit ? value : -1;
}

/// The days since 1970 of a date that exists, in the years from 1 on.
inline std::optional<std::int32_t> to_days(int year, int month, int day) {
  const auto date = std::chrono::year(year) / month / day;
  if (year == 0 || !date.ok()) return std::nullopt;
  return static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

/// Takes `YYYY-MM-DD`, as days since 1970.
inline std::optional<std::int32_t> take_date(std::string_view& rest) {
  const int century = take_two_digits(rest);
  const int year = take_two_digits(rest);
  const int month = take(rest, '-') ? take_two_digits(rest) : -1;
  const int day = take(rest, '-') ? take_two_digits(rest) : -1;
  if (std::min({century, year, month, day}) < 0) return std::nullopt;
  return to_days(century * 100 + year, month, day);
}

/// Takes any fraction of a second, as microseconds. Further places must be zero.
inline std::optional<std::int64_t> take_micros(std::string_view& rest) {
  if (!take(rest, '.')) return 0;
  std::uint64_t value = 0;
  const std::size_t places = take_digits(rest, value).size();
  if (places == 0 || places > 18) return std::nullopt;
  const auto factor = static_cast<std::uint64_t>(powers_of_ten[places > 6 ? places - 6 : 6 - places]);
  if (places > 6 && value % factor != 0) return std::nullopt;
  return places > 6 ? value / factor : value * factor;
}

/// Takes `HH:MM[:SS[.ffffff]]`, as microseconds.
inline std::optional<std::int64_t> take_time(std::string_view& rest) {
  const int hour = take_two_digits(rest, 24);
  const int minute = take(rest, ':') ? take_two_digits(rest, 60) : -1;
  const bool has_seconds = take(rest, ':');
  const int second = has_seconds ? take_two_digits(rest, 60) : 0;
  const std::int64_t part = has_seconds ? take_micros(rest).value_or(-1) : 0;
  if (std::min({hour, minute, second}) < 0 || part < 0) return std::nullopt;
  return ((hour * 60 + minute) * 60 + second) * micros_per_second + part;
}

/// The microseconds ahead of UTC of `Z`, `UTC` or `+HH[[:]MM]`.
inline std::optional<std::int64_t> read_zone(std::string_view rest) {
  take(rest, ' ');
  if (rest == "Z" || rest == "UTC") return 0;
  const bool behind = take(rest, '-');
  const int hours = behind || take(rest, '+') ? take_two_digits(rest, 24) : -1;
  const int minutes = take(rest, ':') || !rest.empty() ? take_two_digits(rest, 60) : 0;
  if (hours < 0 || minutes < 0 || !rest.empty()) return std::nullopt;
  return (hours * 60 + minutes) * (behind ? -60 : 60) * micros_per_second;
}

struct moment {
  std::int64_t micros = 0;
  profile::trait kind = profile::text;  ///< `date`, `timestamp` or `timestamptz`; `text` if it is none.
};

/// The moment of a local time that `rest`, a zone or nothing, follows.
inline moment in_zone(std::int64_t local, std::string_view rest) {
  if (rest.empty()) return {local, profile::timestamp};
  const auto zone = read_zone(rest);
  return zone ? moment{local - *zone, profile::timestamptz} : moment{};
}

/// Reads an ISO 8601 date, with or without a time and a zone.
inline moment read_moment(std::string_view text) {
  const auto days = take_date(text);
  if (!days) return {};
  if (text.empty()) return {*days * micros_per_day, profile::date};
  if (!take(text, ' ') && !take(text, 'T')) return {};
  const auto time = take_time(text);
  return time ? in_zone(*days * micros_per_day + *time, text) : moment{};
}

}  // namespace streamload::detail
