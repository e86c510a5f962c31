#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/sink/batch_feed.hpp>
#include <streamload/sink/duckdb/connection.hpp>
#include <streamload/sink/duckdb/types.hpp>
#include <streamload/sink/duckdb/vector.hpp>

namespace streamload::detail {

/// A table function that gives a feed's rows, so that one INSERT can take them on DuckDB's own threads.
class duckdb_scan {
 public:
  struct input {
    const schema* columns = nullptr;
    batch_feed* feed = nullptr;
    std::size_t threads = 1;
  };

  explicit duckdb_scan(const duckdb_connection& connection) {
    static std::atomic<std::uint64_t> registered = 0;
    name_ = fmt::format("streamload_rows_{}", ++registered);
    const duckdb_handle function(api().destroy_table_function, api().create_table_function());
    api().table_function_set_name(function.get(), name_.c_str());
    api().table_function_set_extra_info(function.get(), &input_, nullptr);
    api().table_function_set_bind(function.get(), bind);
    api().table_function_set_init(function.get(), start);
    api().table_function_set_local_init(function.get(), start_thread);
    api().table_function_set_function(function.get(), fill_chunk);
    if (api().register_table_function(connection.get(), function.get()) != 0) {
      throw connection.failure("cannot register a table function");
    }
  }
  duckdb_scan(const duckdb_scan&) = delete;
  duckdb_scan& operator=(const duckdb_scan&) = delete;

  /// The SQL that selects `rows`, in the next statement.
  std::string select(input rows) {
    input_ = rows;
    return fmt::format("SELECT * FROM {}()", name_);
  }

 private:
  using ptr = duckdb_library::ptr;

  // What one of DuckDB's threads is reading. It has copied a chunk by the time that it asks for the next.
  struct cursor {
    std::vector<batch> in_chunk;
    std::size_t taken = 0;  // Of the last batch's rows.
  };

  static const duckdb_library& api() { return duckdb_library::get(); }

  static void bind(ptr info) {
    const auto& rows = *static_cast<const input*>(api().bind_get_extra_info(info));
    for (const field& each : *rows.columns) {
      const duckdb_handle type(api().destroy_logical_type, make_duckdb_type(each.type));
      api().bind_add_result_column(info, each.name.c_str(), type.get());
    }
  }

  static void start(ptr info) {
    api().init_set_max_threads(info, static_cast<const input*>(api().init_get_extra_info(info))->threads);
  }

  static void start_thread(ptr info) {
    api().init_set_init_data(info, new cursor, [](void* done) { delete static_cast<cursor*>(done); });
  }

  static void fill_chunk(ptr info, ptr chunk) {
    batch_feed& feed = *static_cast<const input*>(api().function_get_extra_info(info))->feed;
    cursor& at = *static_cast<cursor*>(api().function_get_local_init_data(info));
    try {
      api().data_chunk_set_size(chunk, fill_from(feed, at, chunk));
    } catch (const std::exception& failure) {
      api().function_set_error(info, failure.what());
    }
  }

  static std::size_t fill_from(batch_feed& feed, cursor& at, ptr chunk) {
    if (!at.in_chunk.empty()) at.in_chunk.erase(at.in_chunk.begin(), at.in_chunk.end() - 1);
    std::size_t filled = 0;
    for (std::size_t held = 0; filled < api().vector_size() && held < max_chunk_bytes;) {
      if (at.in_chunk.empty() || at.taken == at.in_chunk.back().rows()) {
        auto more = feed.next();
        if (!more) break;
        held += at.in_chunk.emplace_back(std::move(*more)).footprint();
        at.taken = 0;
      }
      const batch& rows = at.in_chunk.back();
      const duckdb_vector_filler slice{
          at.taken, std::min<std::size_t>(rows.rows() - at.taken, api().vector_size() - filled), filled};
      for (std::size_t c = 0; c < rows.columns().size(); ++c) {
        slice.fill(rows.columns()[c], api().data_chunk_get_vector(chunk, c));
      }
      at.taken += slice.count;
      filled += slice.count;
    }
    return filled;
  }

  static constexpr std::size_t max_chunk_bytes = std::size_t{8} << 20;

  std::string name_;
  input input_;
};

}  // namespace streamload::detail
