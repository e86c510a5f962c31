#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include <streamload/core/stream.hpp>
#include <streamload/core/task.hpp>
#include <streamload/sink/reject_log.hpp>
#include <streamload/sink/report.hpp>
#include <streamload/sink/sink.hpp>
#include <streamload/sink/table_shape.hpp>

namespace streamload::detail {

/// Writes a stream into a table, as a series of bulk inserts with the table's changes between them.
template <table_transaction Transaction>
class table_writer {
 public:
  /// Adds to the `existing` table; without one, makes a new table.
  table_writer(Transaction& transaction, table_name name, const std::optional<stored_table>& existing,
               stream<batch>& input, tally& counted)
      : transaction_(&transaction),
        name_(std::move(name)),
        input_(&input),
        counted_(&counted),
        is_new_(!existing),
        shape_(existing ? table_shape(existing->columns) : table_shape()) {}

  /// Gives false if no batch had any column, and so nothing was done.
  task<bool> write() {
    co_await advance();
    while (next_) {
      const schema columns = shape_.columns();
      if (is_new_ && !columns.empty()) co_await reshape(columns);
      if (columns.empty()) {
        co_await advance();
      } else {
        co_await transaction_->insert(name_, columns, until_something_changes(), order_);
      }
      co_await rejects_.flush(*transaction_);
    }
    co_await rejects_.flush(*transaction_);
    co_return !shape_.columns().empty();
  }

 private:
  static data_type as_stored(const data_type& type) {
    return type.id == type_id::null ? data_type{type_id::text} : type;
  }

  task<> reshape(const schema& columns) {
    if (stored_.empty()) co_await transaction_->create_table(name_, columns);
    for (std::size_t i = 0; i < columns.size() && !stored_.empty(); ++i) {
      if (i >= stored_.size()) {
        co_await transaction_->add_column(name_, columns[i]);
      } else if (as_stored(columns[i].type) != as_stored(stored_[i].type)) {
        co_await transaction_->change_type(name_, columns[i]);
      }
    }
    stored_ = columns;
  }

  stream<batch> until_something_changes() {
    for (bool changed = false; next_ && !changed;) {
      if (next_->rows() != 0) co_yield shape_.conform(*next_);
      changed = co_await advance();
    }
  }

  // Reads on to a batch with something in it, and gives whether it needs another insert than the one under
  // way.
  task<bool> advance() {
    do {
      next_.reset();
      next_ = co_await input_->next();
      if (!next_) co_return false;
      counted_->count(*next_);
      rejects_.add(*next_);
    } while (next_->columns().empty() && !next_->follows_renaming && !rejects_.is_full());

    // Order is owed only to a load of one object, and keeping it may cost a database its parallel insert.
    if (!first_origin_) first_origin_ = next_->origin;
    const bool frees_order = order_ == row_order::keep && next_->origin != first_origin_;
    if (frees_order) order_ = row_order::any;
    co_return shape_.admit(*next_) || frees_order || rejects_.is_full();
  }

  Transaction* transaction_;
  table_name name_;
  reject_log rejects_{name_};
  stream<batch>* input_;
  tally* counted_;
  bool is_new_;
  table_shape shape_;
  schema stored_;
  std::optional<batch> next_;
  std::shared_ptr<const object> first_origin_;
  row_order order_ = row_order::keep;
};

/// Awaits `work` and commits. If either fails, rolls back.
template <table_transaction Transaction>
task<> commit_or_roll_back(Transaction& transaction, task<> work) {
  std::exception_ptr failure;
  try {
    co_await work;
    strand::current().throw_if_cancelled();
    co_await transaction.commit();
    co_return;
  } catch (...) {
    failure = std::current_exception();
  }
  co_await transaction.rollback();
  std::rethrow_exception(failure);
}

}  // namespace streamload::detail
