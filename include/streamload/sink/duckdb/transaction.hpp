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
  duckdb_transaction(const std::filesystem::path& file, std::size_t threads)
      : threads_(threads),
        connection_(std::make_unique<duckdb_connection>(file)),
        scan_(std::make_unique<duckdb_scan>(*connection_)),
        catalog_(connection_->select("SELECT current_database()").at(0).at(0)) {
    // Order is kept by scanning on one thread. This setting would keep every insert to one.
    connection_->execute(
        fmt::format("SET threads = {}; SET preserve_insertion_order = false; BEGIN", threads));
  }

  task<std::optional<stored_table>> find_table(const table_name& name) {
    return blocking([this, name]() -> std::optional<stored_table> {
      const auto tables = connection_->select(fmt::format(
          "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database() AND {} AND {}",
          is_called("schema_name", schema_of(name)), is_called("table_name", name.table)));
      if (tables.empty()) return std::nullopt;
      stored_table table;
      for (const auto& row : connection_->select(
               fmt::format("SELECT column_name, column_type FROM (DESCRIBE {})", sql(name)))) {
        table.columns.push_back({row[0], duckdb_type_parser::parse(row[1])});
      }
      table.has_rows = !connection_->select(fmt::format("SELECT 'row' FROM {} LIMIT 1", sql(name))).empty();
      return table;
    });
  }

  task<> create_table(const table_name& name, const schema& columns) {
    std::vector<std::string> definitions;
    for (const field& each : columns) definitions.push_back(definition(each));
    return execute(fmt::format("CREATE SCHEMA IF NOT EXISTS {}; CREATE OR REPLACE TABLE {} ({})",
                               schema_sql(name), sql(name), fmt::join(definitions, ", ")));
  }

  task<> add_column(const table_name& name, const field& column) {
    return execute(fmt::format("ALTER TABLE {} ADD COLUMN {}", sql(name), definition(column)));
  }

  // DuckDB's direct casts round, as from a double to a decimal. An empty text is NULL in any other type.
  task<> change_type(const table_name& name, const field& column) {
    const std::string stored = sql_identifier(column.name);
    const std::string text = fmt::format("{}::VARCHAR", stored);
    return execute(fmt::format("ALTER TABLE {0} ALTER {1} TYPE {2} USING {3}::{2}", sql(name), stored,
                               duckdb_type_name(column.type),
                               column.type.id == type_id::text ? text : fmt::format("nullif({}, '')", text)));
  }

  task<> insert(const table_name& name, const schema& columns, stream<batch> rows, row_order order) {
    return batch_feed::run(std::move(rows), [this, table = sql(name), columns, order](batch_feed& feed) {
      std::vector<std::string> names;
      for (const field& each : columns) names.push_back(sql_identifier(each.name));
      const std::string select = scan_->select({&columns, &feed, order == row_order::keep ? 1 : threads_});
      connection_->execute(fmt::format("INSERT INTO {} ({}) {}", table, fmt::join(names, ", "), select));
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
  static std::string schema_of(const table_name& name) { return name.schema.empty() ? "main" : name.schema; }

  // In a file called raw.duckdb, `raw.t` alone would be ambiguous.
  [[nodiscard]] std::string schema_sql(const table_name& name) const {
    return sql_identifier(catalog_) + '.' + sql_identifier(schema_of(name));
  }
  [[nodiscard]] std::string sql(const table_name& name) const {
    return schema_sql(name) + '.' + sql_identifier(name.table);
  }

  // DuckDB ignores the case of ASCII letters in names, and of no others.
  static std::string is_called(std::string_view stored, std::string_view name) {
    return fmt::format("translate({}, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz') = {}",
                       stored, sql_literal(lower_case(name)));
  }

  static std::string definition(const field& column) {
    return sql_identifier(column.name) + ' ' + duckdb_type_name(column.type);
  }

  task<> execute(std::string statement) {
    return blocking([this, statement = std::move(statement)] { connection_->execute(statement); });
  }

  std::size_t threads_;

  std::unique_ptr<duckdb_connection> connection_;
  std::unique_ptr<duckdb_scan> scan_;
  std::string catalog_;
};

}  // namespace streamload::detail
