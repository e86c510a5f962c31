#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>
#include <iomanip>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include <fmt/chrono.h>
#include <fmt/format.h>

namespace streamload::http {

using wall_time = std::chrono::system_clock::time_point;

inline constexpr const char* header_date = "%a, %d %b %Y %H:%M:%S";
inline constexpr const char* iso_date = "%Y-%m-%dT%H:%M:%S";

/// The UTC time, in whole seconds, that `text` starts with, if it is in `format`.
inline std::optional<wall_time> parse_date(std::string_view text, const char* format) {
  std::istringstream input{std::string(text)};
  input.imbue(std::locale::classic());
  std::tm parts{};
  input >> std::get_time(&parts, format);
  if (!input || text.empty()) return std::nullopt;
  // The clock counts nanoseconds, and so ends in 2262.
  const std::time_t latest = std::chrono::system_clock::to_time_t(wall_time::max()) / 2;
  return std::chrono::system_clock::from_time_t(std::clamp<std::time_t>(::timegm(&parts), -latest, latest));
}

/// For fmt, whose names of days and months are English in any locale.
inline std::tm utc(wall_time time) { return fmt::gmtime(std::chrono::system_clock::to_time_t(time)); }

}  // namespace streamload::http
