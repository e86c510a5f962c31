#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <streamload/table/type.hpp>

namespace streamload::detail {

struct duckdb_type {
  type_id id;
  std::string_view name;
  int code;  ///< In the C API's `duckdb_type`.
};

/// The first entry for each id is the one that is written. The later ones refuse what they cannot hold.
inline constexpr std::array<duckdb_type, 18> duckdb_types{{
    {type_id::text, "VARCHAR", 17},
    {type_id::null, "VARCHAR", 17},
    {type_id::boolean, "BOOLEAN", 1},
    {type_id::bigint, "BIGINT", 5},
    {type_id::float64, "DOUBLE", 11},
    {type_id::timestamp, "TIMESTAMP", 12},
    {type_id::date, "DATE", 13},
    {type_id::time, "TIME", 14},
    {type_id::timestamptz, "TIMESTAMP WITH TIME ZONE", 31},
    {type_id::bigint, "TINYINT", 0},
    {type_id::bigint, "SMALLINT", 0},
    {type_id::bigint, "INTEGER", 0},
    {type_id::bigint, "UTINYINT", 0},
    {type_id::bigint, "USMALLINT", 0},
    {type_id::bigint, "UINTEGER", 0},
    {type_id::bigint, "UBIGINT", 0},
    {type_id::text, "JSON", 0},
    {type_id::text, "UUID", 0},
}};

/// For any id but `decimal`.
inline const duckdb_type& duckdb_type_for(type_id id) {
  return *std::ranges::find(duckdb_types, id, &duckdb_type::id);
}

inline std::string duckdb_type_name(data_type type) {
  return type.id == type_id::decimal ? to_string(type) : std::string(duckdb_type_for(type.id).name);
}

/// The type that fills a stored column exactly; `null` if there is none, as for a FLOAT, which would round.
inline data_type type_of_duckdb_column(std::string_view name) {
  if (name.starts_with("DECIMAL(") && name.ends_with(')')) return parse_type(name);
  const auto* const found = std::ranges::find(duckdb_types, name, &duckdb_type::name);
  return {found == duckdb_types.end() ? type_id::null : found->id};
}

}  // namespace streamload::detail
