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

/// Rows that have been read need another type or name, which only reading them again can give them.
class late_conflict : public error {
 public:
  late_conflict(const std::string& cause, place where)
      : error(error_kind::bad_data, cause + ", or use load, which reads the objects again",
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
    if (rows.follows_renaming) {
      throw late_conflict(
          "two names that differ only in case or punctuation turned up far apart; set schema_naming",
          rows.where());
    }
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
        columns[i] = convert(columns[i], wanted.type, throw_misfit(rows.where(wanted.name)));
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
    const profile stored = std::exchange(target.seen, target.seen | values.seen);
    const bool has_type = before.id != type_id::null;
    if (has_type && values.type != before && values.type.id != type_id::null)
      target.seen.traits |= profile::untyped;
    data_type& after = target.column.type;
    if (!target.declared)
      after = target.seen.has(profile::untyped) ? type_for(target.seen) : has_type ? before : values.type;

    const auto check = [&](const profile& seen, const data_type& held) {
      if (can_convert(seen, held, after)) return;
      throw late_conflict(
          fmt::format("some values were read as {}, but others need {}, which would change them; "
                      "declare the type in columns",
                      to_string(held), to_string(after)),
          rows.where(target.column.name));
    };
    check(stored, before);
    check(values.seen, values.type);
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
