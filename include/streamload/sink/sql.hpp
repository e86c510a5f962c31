#pragma once

#include <cstddef>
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

struct table_name {
  std::string schema;  ///< Empty for the database's default.
  std::string table;
};

/// Reads `[SCHEMA.]TABLE`. Both parts are plain text, and never SQL.
inline table_name parse_table_name(std::string_view text) {
  const std::size_t dot = text.find('.');
  if (text.empty() || dot == 0 || text.ends_with('.') || dot != text.rfind('.')) {
    throw error(error_kind::usage, "a table's name must be TABLE or SCHEMA.TABLE, not " + excerpt(text));
  }
  return {std::string(text.substr(0, dot == text.npos ? 0 : dot)), std::string(text.substr(dot + 1))};
}

}  // namespace streamload::detail
