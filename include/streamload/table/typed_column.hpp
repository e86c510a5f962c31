#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include <streamload/table/column.hpp>
#include <streamload/table/make_column.hpp>
#include <streamload/table/type_tracker.hpp>

namespace streamload {
namespace detail {

inline profile profile_of_integers(const column& values) {
  std::uint64_t largest = 0;
  for (const std::int64_t value : values.values<std::int64_t>()) {
    largest = std::max(largest,
                       value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value));
  }
  return {profile::integer | (largest > (1ULL << 53) ? profile::beyond_double : 0U),
          static_cast<std::uint16_t>(std::to_string(largest).size())};
}

inline profile profile_of_typed(const column& values) {
  const data_type& type = values.type;
  switch (type.id) {
    case type_id::null: return {};
    case type_id::boolean: return {profile::boolean};
    case type_id::bigint: return profile_of_integers(values);
    case type_id::decimal:
      return {profile::decimal | (type.precision > double_digits ? profile::beyond_double : 0U),
              static_cast<std::uint16_t>(type.precision - type.scale), type.scale};
    case type_id::float64: return {profile::fraction | profile::long_fraction, 309, 324};
    case type_id::date: return {profile::date};
    case type_id::time: return {profile::time};
    case type_id::timestamp: return {profile::timestamp};
    case type_id::timestamptz: return {profile::timestamptz};
    case type_id::text: return {profile::text};
    case type_id::binary: return {profile::binary};
    default: return {profile::nested};
  }
}

}  // namespace detail

/// For a format whose columns come with types. A column keeps its own as long as every source agrees on it,
/// and otherwise widens by the same rule as text does. NULLs' values must be zero.
///
/// For a declared type, `misfit(row, reason)` is told of each value that does not fit, and it becomes NULL.
inline column adopt_typed(column values, column_knowledge& known, const misfit_handler& misfit) {
  if (known.declared()) {
    column made = convert(values, *known.declared(), misfit);
    made.declared = true;
    return made;
  }
  const profile seen = known.add_typed(values.type, detail::profile_of_typed(values));
  if (seen.has(profile::untyped)) values = convert(values, type_for(seen), misfit);
  values.declared = false;
  values.seen = seen;
  return values;
}

}  // namespace streamload
