#pragma once

#include <string>
#include <string_view>

#include <streamload/core/error.hpp>

namespace streamload::detail {

inline std::string sql_quoted(std::string_view text, char quote) {
  if (text.find('\0') != text.npos)
    throw error(error_kind::bad_data, "the name " + excerpt(text) + " holds a NUL");
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

inline std::string sql_identifier(std::string_view name) { return sql_quoted(name, '"'); }
inline std::string sql_literal(std::string_view text) { return sql_quoted(text, '\''); }

}  // namespace streamload::detail
