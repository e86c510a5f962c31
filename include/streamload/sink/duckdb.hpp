#pragma once

#include <filesystem>
#include <string>
#include <system_error>

#include <streamload/core/strand.hpp>
#include <streamload/core/task.hpp>
#include <streamload/io/blocking.hpp>
#include <streamload/sink/duckdb/transaction.hpp>
#include <streamload/sink/sink.hpp>

namespace streamload {

/// A table in a DuckDB file. The file, its folder, the schema and the table are made as needed.
struct duckdb_table {
  std::filesystem::path file;
  std::string table;  ///< `TABLE` or `SCHEMA.TABLE`.

  using transaction = detail::duckdb_transaction;

  [[nodiscard]] table_name name() const { return parse_table_name(table); }

  [[nodiscard]] task<transaction> begin() const {
    return blocking([path = file, threads = this_run().workers->threads()] {
      std::error_code left_for_duckdb_to_report;
      std::filesystem::create_directories(path.parent_path(), left_for_duckdb_to_report);
      return transaction(path, threads);
    });
  }
};

static_assert(table_sink<duckdb_table>);

}  // namespace streamload
