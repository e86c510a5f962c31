#pragma once

#include <chrono>
#include <ctime>
#include <iomanip>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>

namespace streamload::http {

inline constexpr const char* header_date = "%a, %d %b %Y %H:%M:%S";
inline constexpr const char* iso_date = "%Y-%m-%dT%H:%M:%S";

/// The UTC time, in whole seconds, that `text` starts with; the epoch if it is not in `format`.
inline std::chrono::system_clock::time_point parse_date(std::string_view text, const char* format) {
  std::istringstream input{std::string(text)};
  input.imbue(std::locale::classic());
  std::tm parts{};
  input >> std::get_time(&parts, format);
  return std::chrono::system_clock::from_time_t(input ? ::timegm(&parts) : 0);
}

}  // namespace streamload::http
