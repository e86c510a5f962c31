#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace streamload {

/// `text` in quotes, with control characters and invalid UTF-8 escaped, cut after `limit` bytes.
inline std::string excerpt(std::string_view text, std::size_t limit = 200) {
  return fmt::format("{:?}{}", text.substr(0, limit), text.size() > limit ? "..." : "");
}

/// `text` as it is if a terminal would only show it; otherwise quoted and escaped.
inline std::string printable(std::string_view text) {
  std::string escaped = fmt::format("{:?}", text);
  std::size_t plain_size = text.size() + 2;
  for (const char c : text) plain_size += c == '"' || c == '\\' ? 1 : 0;
  return escaped.size() == plain_size ? std::string(text) : escaped;
}

}  // namespace streamload
