#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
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

/// A table as a transaction finds it.
struct stored_table {
  schema columns{};  ///< One of a type that no batch can fill exactly has `type_id::null`.
  bool has_rows = false;
};

enum class row_order : std::uint8_t { keep, any };

/// One transaction on a table. Calls come one at a time, and the last is `commit` or `rollback`.
template <class Transaction>
concept table_transaction = requires(Transaction transaction, const schema& columns, const field& column,
                                     data_type from, stream<batch> rows, row_order order) {
  { transaction.find_table() } -> std::same_as<task<std::optional<stored_table>>>;
  // Takes the place of any table of that name.
  { transaction.create_table(columns) } -> std::same_as<task<>>;
  { transaction.add_column(column) } -> std::same_as<task<>>;
  // Asked only where the stored values, spelled as text, read as the right ones of the new type.
  { transaction.change_type(column, from) } -> std::same_as<task<>>;
  // Every batch has exactly `columns`, which the table has, and some rows.
  { transaction.insert(columns, std::move(rows), order) } -> std::same_as<task<>>;
  { transaction.commit() } -> std::same_as<task<>>;
  // Must work in a cancelled run, and after any call has failed.
  { transaction.rollback() } -> std::same_as<task<>>;
};

/// A table in a database. The library works out its columns; the sink supplies the dialect and the bulk path.
template <class Sink>
concept table_sink = table_transaction<typename Sink::transaction> && requires(const Sink sink) {
  { sink.begin() } -> std::same_as<task<typename Sink::transaction>>;
};

template <class Sink>
concept destination = batch_sink<Sink> || table_sink<Sink>;

/// Stores nothing. Every value is still converted and checked on its way here.
struct null_sink {
  static task<> write(batch /*rows*/) { co_return; }
};

}  // namespace streamload
