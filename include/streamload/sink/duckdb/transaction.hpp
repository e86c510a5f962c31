#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <streamload/io/blocking.hpp>
#include <streamload/sink/batch_feed.hpp>
#include <streamload/sink/duckdb/connection.hpp>
#include <streamload/sink/duckdb/scan.hpp>
#include <streamload/sink/duckdb/types.hpp>
#include <streamload/sink/sink.hpp>
#include <streamload/sink/sql.hpp>

namespace streamload::detail {

/// DuckDB's side of `table_transaction`. The file is open from construction until `commit` or `rollback`.
class duckdb_transaction {
 public:
  /// Blocks.
  duckdb_transaction(const std::filesystem::path& file, table_name name, std::size_t threads)
      : name_(std::move(name)),
        threads_(threads),
        connection_(std::make_unique<duckdb_connection>(file)),
        scan_(std::make_unique<duckdb_scan>(*connection_)) {
    if (name_.schema.empty()) name_.schema = "main";
    // In a file called raw.duckdb, `raw.t` alone would be ambiguous.
    const std::string catalog = connection_->select("SELECT current_database()").at(0).at(0);
    schema_sql_ = sql_identifier(catalog) + '.' + sql_identifier(name_.schema);
    table_sql_ = schema_sql_ + '.' + sql_identifier(name_.table);
    // A row group that is written at once is still in cache, and a third less memory is used.
    connection_->execute("SET write_buffer_row_group_count = 1");
    // Order is kept by scanning on one thread. This setting would keep every insert to one.
    connection_->execute(
        fmt::format("SET threads = {}; SET preserve_insertion_order = false; BEGIN", threads));
  }

  task<std::optional<stored_table>> find_table() {
    return blocking([this]() -> std::optional<stored_table> {
      // DuckDB ignores the case of ASCII letters in names, and of no others.
      const auto matches = [](std::string_view stored, std::string_view name) {
        return fmt::format("translate({}, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz') = {}",
                           stored, sql_literal(lower_case(name)));
      };
      const auto tables = connection_->select(fmt::format(
          "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database() AND {} AND {}",
          matches("schema_name", name_.schema), matches("table_name", name_.table)));
      if (tables.empty()) return std::nullopt;
      stored_table table;
      for (const auto& row : connection_->select(
               fmt::format("SELECT column_name, column_type FROM (DESCRIBE {})", table_sql_))) {
        table.columns.push_back({row[0], type_of_duckdb_column(row[1])});
      }
      table.has_rows = !connection_->select(fmt::format("SELECT 'row' FROM {} LIMIT 1", table_sql_)).empty();
      return table;
    });
  }

  task<> create_table(const schema& columns) {
    std::vector<std::string> definitions;
    for (const field& each : columns) definitions.push_back(definition(each));
    return execute(fmt::format("CREATE SCHEMA IF NOT EXISTS {}; CREATE OR REPLACE TABLE {} ({})", schema_sql_,
                               table_sql_, fmt::join(definitions, ", ")));
  }

  task<> add_column(const field& column) {
    return execute(fmt::format("ALTER TABLE {} ADD COLUMN {}", table_sql_, definition(column)));
  }

  // DuckDB's direct casts round, as from a double to a decimal. An empty text is NULL in any other type.
  task<> change_type(const field& column, data_type /*from*/) {
    const std::string_view as_text =
        column.type.id == type_id::text ? "{}::VARCHAR" : "nullif({}::VARCHAR, '')";
    return execute(fmt::format("ALTER TABLE {0} ALTER {1} TYPE {2} USING {3}::{2}", table_sql_,
                               sql_identifier(column.name), duckdb_type_name(column.type),
                               fmt::format(fmt::runtime(as_text), sql_identifier(column.name))));
  }

  task<> insert(const schema& columns, stream<batch> rows, row_order order) {
    return batch_feed::run(std::move(rows), [this, columns, order](batch_feed& feed) {
      std::vector<std::string> names;
      for (const field& each : columns) names.push_back(sql_identifier(each.name));
      const std::string select = scan_->select({&columns, &feed, order == row_order::keep ? 1 : threads_});
      connection_->execute(fmt::format("INSERT INTO {} ({}) {}", table_sql_, fmt::join(names, ", "), select));
    });
  }

  task<> commit() {
    return blocking([this] {
      connection_->execute("COMMIT");
      connection_.reset();
    });
  }

  /// Closing rolls back, and cannot fail.
  task<> rollback() {
    return blocking([this] { connection_.reset(); });
  }

 private:
  static std::string definition(const field& column) {
    return sql_identifier(column.name) + ' ' + duckdb_type_name(column.type);
  }

  task<> execute(std::string sql) {
    return blocking([this, sql = std::move(sql)] { connection_->execute(sql); });
  }

  table_name name_;
  std::size_t threads_;
  std::unique_ptr<duckdb_connection> connection_;
  std::unique_ptr<duckdb_scan> scan_;
  std::string schema_sql_;
  std::string table_sql_;
};

}  // namespace streamload::detail
