#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <streamload/sink/sql.hpp>
#include <streamload/table/number.hpp>
#include <streamload/table/type.hpp>

namespace streamload::detail {

struct duckdb_type {
  std::string_view name;
  int code;  ///< In the C API's `duckdb_type`.
};

/// By `type_id`, up to the nested ones.
inline constexpr std::array<duckdb_type, 12> duckdb_types{{{"VARCHAR", 17},
                                                           {"BOOLEAN", 1},
                                                           {"BIGINT", 5},
                                                           {"DECIMAL", 19},
                                                           {"DOUBLE", 11},
                                                           {"DATE", 13},
                                                           {"TIME", 14},
                                                           {"TIMESTAMP", 12},
                                                           {"TIMESTAMP WITH TIME ZONE", 31},
                                                           {"VARCHAR", 17},
                                                           {"JSON", 17},
                                                           {"BLOB", 18}}};

/// By `narrow_type`.
inline constexpr std::array<std::string_view, 10> duckdb_narrow_names{
    "", "TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT", "FLOAT", "UUID"};

inline std::string duckdb_type_name(const data_type& type) {
  if (type.narrow != narrow_type::none)
    return std::string(duckdb_narrow_names[static_cast<std::size_t>(type.narrow)]);
  if (type.id == type_id::decimal) return to_string(type);
  if (!type.is_nested()) return std::string(duckdb_types[static_cast<std::size_t>(type.id)].name);
  if (type.id == type_id::list) return duckdb_type_name(type.children->front().type) + "[]";
  const bool is_map = type.id == type_id::map;
  std::string name = is_map ? "MAP" : "STRUCT";
  char separator = '(';
  for (const field& child : is_map ? *type.children->front().type.children : *type.children) {
    name += std::exchange(separator, ',');
    name += (is_map ? "" : sql_identifier(child.name) + ' ') + duckdb_type_name(child.type);
  }
  return name + ')';
}

/// Reads a type's name as DuckDB prints it.
class duckdb_type_parser {
 public:
  /// `null` for one that no column of ours fills exactly.
  static data_type parse(std::string_view name) {
    duckdb_type_parser parser(name);
    data_type type = parser.type();
    return parser.is_known_ && parser.rest_.empty() ? type : data_type{};
  }

 private:
  explicit duckdb_type_parser(std::string_view name) : rest_(name) {}

  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  data_type type() {
    const std::string_view name = trimmed(take_until("([,)"));
    data_type found = take(rest_, '(') ? with_arguments(name) : plain(name);
    for (; rest_.starts_with("[]"); rest_.remove_prefix(2)) found = list_of(std::move(found));
    return found;
  }

  data_type plain(std::string_view name) {
    const auto* const narrow = std::ranges::find(duckdb_narrow_names, name);
    if (narrow != duckdb_narrow_names.end())
      return narrowed(static_cast<narrow_type>(narrow - duckdb_narrow_names.begin()));
    const auto* const wide =
        std::ranges::find(duckdb_types.begin() + 1, duckdb_types.end(), name, &duckdb_type::name);
    is_known_ = is_known_ && wide != duckdb_types.end();
    return {is_known_ ? static_cast<type_id>(wide - duckdb_types.begin()) : type_id::null};
  }

  data_type with_arguments(std::string_view name) {
    data_type found;
    if (name == "DECIMAL") {
      found = parse_type(fmt::format("decimal({})", take_until(")")));
    } else if (name == "STRUCT" || name == "MAP") {
      schema fields;
      do {
        rest_ = trimmed(rest_);
        std::string field_name = name == "MAP" ? "" : identifier();
        fields.push_back({std::move(field_name), type()});
      } while (take(rest_, ','));
      found = name == "MAP" ? map_of(fields.front().type, fields.back().type) : record_of(std::move(fields));
    }
    is_known_ = is_known_ && found.id != type_id::null && take(rest_, ')');
    return found;
  }

  std::string identifier() {
    if (!rest_.starts_with('"')) return std::string(take_until(" "));
    std::string name;
    while (take(rest_, '"')) {
      name.append(take_until("\"")).append("\"");
      take(rest_, '"');
    }
    name.pop_back();
    return name;
  }

  std::string_view rest_;
  bool is_known_ = true;
};

}  // namespace streamload::detail
