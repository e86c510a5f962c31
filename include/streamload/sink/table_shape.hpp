#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/core/error.hpp>
#include <streamload/table/batch.hpp>
#include <streamload/table/make_column.hpp>
#include <streamload/table/names.hpp>
#include <streamload/table/profile.hpp>

namespace streamload {

/// A column needs another type, which the values already read cannot be given without their text.
class inexact_widening : public error {
 public:
  inexact_widening(data_type from, data_type to, place where)
      : error(error_kind::bad_data,
              fmt::format(
                  "some values were read as {}, but others need {}, which would change them; declare the "
                  "type in columns, or use load, which reads the objects again",
                  to_string(from), to_string(to)),
              std::move(where)) {}
};

namespace detail {

/// The columns that a table needs in order to hold the batches so far. It does no I/O.
class table_shape {
 public:
  /// A table that is yet to be made. It grows with its batches.
  table_shape() = default;

  /// A table that exists. It gains no column, and its types never change.
  explicit table_shape(const schema& existing) : is_fixed_(true) {
    for (const field& each : existing) add(each, true);
  }

  /// Makes room for a batch, and gives whether that changed `columns()`.
  bool admit(const batch& rows) {
    const std::size_t used_before = used_.size();
    match_names(rows);
    bool changed = used_.size() != used_before;
    for (std::size_t i = 0; i < rows.columns().size(); ++i) {
      changed |= widen(entries_[targets_[i]], rows.columns()[i], rows);
    }
    return changed;
  }

  /// The columns that some batch has had, in order of appearance.
  [[nodiscard]] schema columns() const {
    schema all;
    for (const std::size_t index : used_) all.push_back(entries_[index].column);
    return all;
  }

  /// The batch that was admitted last, with exactly `columns()`.
  [[nodiscard]] batch conform(const batch& rows) const {
    std::vector<column> columns(used_.size(), column{.size = rows.rows(), .null_count = rows.rows()});
    for (std::size_t i = 0; i < targets_.size(); ++i)
      columns[*entries_[targets_[i]].position] = rows.columns()[i];
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const field& wanted = entries_[used_[i]].column;
      if (columns[i].type != wanted.type)
        columns[i] = convert(columns[i], wanted.type, rows.where(wanted.name));
    }
    batch conformed(names_, std::move(columns));
    conformed.origin = rows.origin;
    return conformed;
  }

 private:
  struct entry {
    field column;
    bool declared;
    profile seen{};
    std::optional<std::size_t> position{};  // In `used_`.
  };

  std::size_t add(field column, bool declared) {
    index_.add(column.name, entries_.size());
    entries_.push_back({std::move(column), declared});
    return entries_.size() - 1;
  }

  void match_names(const batch& rows) {
    if (rows.names() == matched_names_) return;
    matched_names_ = rows.names();
    targets_.clear();
    std::vector<bool> is_taken(entries_.size() + rows.columns().size());
    for (std::size_t i = 0; i < rows.columns().size(); ++i) {
      const std::size_t target = find_or_add((*rows.names())[i], rows.columns()[i], rows);
      if (is_taken[target]) {
        throw error(error_kind::bad_data, "two columns of the input would both go into this one",
                    rows.where(entries_[target].column.name));
      }
      is_taken[target] = true;
      targets_.push_back(target);
      if (entries_[target].position) continue;
      entries_[target].position = used_.size();
      used_.push_back(target);
    }
    std::vector<std::string> names;
    for (const std::size_t index : used_) names.push_back(entries_[index].column.name);
    names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
  }

  std::size_t find_or_add(const std::string& name, const column& values, const batch& rows) {
    const std::size_t found = is_fixed_ ? index_.find(name) : index_.find_exact(name);
    if (!is_fixed_)
      return found != name_index::none
                 ? found
                 : add({name, values.declared ? values.type : data_type{}}, values.declared);
    if (found == name_index::none) {
      throw error(error_kind::destination, "the table has no such column; add it, or replace the table",
                  rows.where(name));
    }
    if (entries_[found].column.type.id == type_id::null) {
      throw error(error_kind::destination,
                  "the table's column has a type that streamload cannot fill without the risk "
                  "of changing values",
                  rows.where(name));
    }
    return found;
  }

  static bool widen(entry& target, const column& values, const batch& rows) {
    const data_type before = target.column.type;
    const data_type after = target.declared ? before : type_for(target.seen | values.seen);
    if (!can_convert(target.seen, before, after))
      throw inexact_widening(before, after, rows.where(target.column.name));
    if (!can_convert(values.seen, values.type, after)) {
      throw inexact_widening(values.type, after, rows.where(target.column.name));
    }
    target.seen |= values.seen;
    target.column.type = after;
    return after != before;
  }

  bool is_fixed_ = false;
  std::vector<entry> entries_;
  name_index index_;
  std::vector<std::size_t> used_;
  column_names names_;

  column_names matched_names_;
  std::vector<std::size_t> targets_;  // The entry for each of `matched_names_`.
};

}  // namespace detail
}  // namespace streamload
