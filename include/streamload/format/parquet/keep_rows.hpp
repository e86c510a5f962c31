#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <streamload/format/parquet/fill.hpp>
#include <streamload/table/column.hpp>

namespace streamload::detail::pq {

template <class T>
void keep_values(column& kept, const column& from, std::span<const std::size_t> rows) {
  fill_values<T>(kept, [values = from.values<T>(), rows](std::size_t i) { return values[rows[i]]; });
}

/// Sets the offsets of `kept`, and gives the items that its rows have.
inline std::vector<std::size_t> keep_offsets(column& kept, const column& from,
                                             std::span<const std::size_t> rows) {
  std::vector<std::size_t> items;
  std::vector<std::int32_t> offsets{0};
  for (const std::size_t row : rows) {
    for (std::size_t item = from.offset(row); item < from.offset(row + 1); ++item) items.push_back(item);
    offsets.push_back(static_cast<std::int32_t>(items.size()));
  }
  kept.data =
      block::copy_of({reinterpret_cast<const char*>(offsets.data()), std::span(offsets).size_bytes()});
  return items;
}

/// Only the given `rows` of a column.
inline column keep_rows(const column& from, std::span<const std::size_t> rows) {
  column kept{.type = from.type,
              .declared = from.declared,
              .seen = from.seen,
              .size = rows.size(),
              .texts = from.texts};
  for (const std::size_t row : rows) kept.null_count += from.is_null(row) ? 1U : 0U;
  if (kept.null_count != 0)
    kept.validity = bits_of(rows.size(), [&](std::size_t i) { return !from.is_null(rows[i]); });
  switch (from.type.id) {
    case type_id::null: break;
    case type_id::boolean:
      kept.data = bits_of(rows.size(), [&](std::size_t i) { return from.boolean(rows[i]); });
      break;
    case type_id::date: keep_values<std::int32_t>(kept, from, rows); break;
    case type_id::float64: keep_values<double>(kept, from, rows); break;
    case type_id::decimal: keep_values<int128>(kept, from, rows); break;
    case type_id::text:
    case type_id::json:
    case type_id::binary: keep_values<text_view>(kept, from, rows); break;
    case type_id::list:
    case type_id::map:
      kept.children.push_back(keep_rows(from.children.front(), keep_offsets(kept, from, rows)));
      break;
    case type_id::record:
      for (const column& child : from.children) kept.children.push_back(keep_rows(child, rows));
      break;
    default: keep_values<std::int64_t>(kept, from, rows);
  }
  return kept;
}

}  // namespace streamload::detail::pq
