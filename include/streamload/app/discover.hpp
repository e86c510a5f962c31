#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <streamload/app/reading.hpp>
#include <streamload/load/load.hpp>
#include <streamload/ops/list.hpp>

namespace streamload {

/// What a load would make of a source.
struct discovery {
  schema columns;
  report read;  ///< Its notices include each object's dialect.
};

namespace detail {

/// A table that keeps its columns and drops its rows.
struct schema_only_table {
  struct transaction {
    static task<std::optional<stored_table>> find_table(table_name /*name*/) { co_return std::nullopt; }
    static task<> commit() { co_return; }
    static task<> rollback() { co_return; }

    [[nodiscard]] task<> create_table(table_name name, schema columns) const {
      if (name.schema.empty()) *found = std::move(columns);
      co_return;
    }

    [[nodiscard]] task<> add_column(table_name /*name*/, field column) const {
      found->push_back(std::move(column));
      co_return;
    }

    [[nodiscard]] task<> change_type(table_name /*name*/, field column) const {
      std::ranges::find(*found, column.name, &field::name)->type = column.type;
      co_return;
    }

    static task<> insert(table_name /*name*/, schema /*columns*/, stream<batch> batches,
                         row_order /*order*/) {
      for (;;) {
        const auto rows = co_await batches.next();
        if (!rows) break;
      }
    }

    schema* found;
  };

  static table_name name() { return {"", "discovered"}; }
  [[nodiscard]] task<transaction> begin() const { co_return transaction{found}; }

  schema* found;
};

}  // namespace detail

/// Reads all of a source just as a load does, so the types are certain, and stores nothing.
inline task<discovery> discover(reading_options options) {
  auto opened = open_for_reading(std::move(options));
  const source& from = opened.first;
  discovery found;
  const detail::schema_only_table table{&found.columns};
  found.read = co_await load(list(from.store, from.pattern), std::move(opened.second), table);
  co_return found;
}

}  // namespace streamload
