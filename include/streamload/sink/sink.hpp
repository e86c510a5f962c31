#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <streamload/core/stream.hpp>
#include <streamload/core/task.hpp>
#include <streamload/table/batch.hpp>
#include <streamload/table/type.hpp>

namespace streamload {

/// Takes batches one at a time, just as they come: their columns and types may differ.
template <class Sink>
concept batch_sink = requires(Sink sink, batch rows) {
  { sink.write(std::move(rows)) } -> std::same_as<task<>>;
};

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

/// A table as a transaction finds it.
struct stored_table {
  schema columns{};  ///< One of a type that no batch can fill exactly has `type_id::null`.
  bool has_rows = false;
};

enum class row_order : std::uint8_t { keep, any };

/// One transaction in a database. Calls come one at a time, and the last is `commit` or `rollback`.
template <class Transaction>
concept table_transaction = requires(Transaction transaction, const table_name& name, const schema& columns,
                                     const field& column, stream<batch> rows, row_order order) {
  { transaction.find_table(name) } -> std::same_as<task<std::optional<stored_table>>>;
  // Takes the place of any table of that name. A column of the type `null` is stored as text.
  { transaction.create_table(name, columns) } -> std::same_as<task<>>;
  { transaction.add_column(name, column) } -> std::same_as<task<>>;
  // Asked only where the stored values, spelled as text, read as the right ones of the new type.
  { transaction.change_type(name, column) } -> std::same_as<task<>>;
  // Every batch has exactly `columns`, which the table has, and some rows.
  { transaction.insert(name, columns, std::move(rows), order) } -> std::same_as<task<>>;
  { transaction.commit() } -> std::same_as<task<>>;
  // Must work in a cancelled run, and after any call has failed.
  { transaction.rollback() } -> std::same_as<task<>>;
};

/// A table in a database. The library works out its columns; the sink supplies the dialect and the bulk path.
template <class Sink>
concept table_sink = table_transaction<typename Sink::transaction> && requires(const Sink sink) {
  { sink.name() } -> std::same_as<table_name>;
  { sink.begin() } -> std::same_as<task<typename Sink::transaction>>;
};

template <class Sink>
concept destination = batch_sink<Sink> || table_sink<Sink>;

/// Stores nothing. Every value is still converted and checked on its way here.
struct null_sink {
  static task<> write(batch /*rows*/) { co_return; }
};

}  // namespace streamload
