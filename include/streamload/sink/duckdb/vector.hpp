#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <streamload/sink/duckdb/library.hpp>
#include <streamload/table/column.hpp>

namespace streamload::detail {

/// `count` rows of a column from `first` on, and where in a DuckDB vector they go.
struct row_slice {
  std::size_t first;
  std::size_t count;
  std::size_t target;
};

template <class T>
void copy_values(const column& from, row_slice rows, void* values) {
  std::memcpy(static_cast<char*>(values) + rows.target * sizeof(T), from.values<T>().data() + rows.first,
              rows.count * sizeof(T));
}

/// A DuckDB string differs from a view only in having a pointer where a long view has an index and offset.
inline void point_to_texts(const column& from, row_slice rows, void* values) {
  copy_values<text_view>(from, rows, values);
  auto* const strings = static_cast<duckdb_library::string*>(values) + rows.target;
  const text_view* const views = from.values<text_view>().data() + rows.first;
  const block* const blocks = from.texts->data();
  for (std::size_t i = 0; i < rows.count; ++i) {
    if (views[i].size > text_view::max_inline)
      strings[i].data = blocks[views[i].block_index].data() + views[i].offset;
  }
}

/// Fills part of a vector. Long texts are not copied, so `from` must outlive the vector's use.
inline void fill_vector(const column& from, row_slice rows, duckdb_library::ptr vector) {
  const duckdb_library& api = duckdb_library::get();
  void* const values = api.vector_get_data(vector);
  switch (from.type.id) {
    case type_id::null:
      std::memset(static_cast<duckdb_library::string*>(values) + rows.target, 0,
                  rows.count * sizeof(duckdb_library::string));
      break;
    case type_id::text: point_to_texts(from, rows, values); break;
    case type_id::date: copy_values<std::int32_t>(from, rows, values); break;
    case type_id::decimal: copy_values<int128>(from, rows, values); break;
    case type_id::boolean:
      for (std::size_t i = 0; i < rows.count; ++i)
        static_cast<bool*>(values)[rows.target + i] = from.boolean(rows.first + i);
      break;
    default: copy_values<std::int64_t>(from, rows, values);
  }
  if (from.null_count == 0) return;
  api.vector_ensure_validity_writable(vector);
  std::uint64_t* const validity = api.vector_get_validity(vector);
  for (std::size_t i = 0; i < rows.count; ++i) {
    const std::size_t row = rows.target + i;
    validity[row / 64] &= ~(static_cast<std::uint64_t>(from.is_null(rows.first + i)) << (row % 64));
  }
}

}  // namespace streamload::detail
