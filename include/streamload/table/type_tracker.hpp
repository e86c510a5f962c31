#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <streamload/core/error.hpp>
#include <streamload/table/name_registry.hpp>
#include <streamload/table/names.hpp>
#include <streamload/table/profile.hpp>
#include <streamload/table/type.hpp>

namespace streamload {

/// What is known about one column. Any thread may use it.
class column_knowledge {
 public:
  explicit column_knowledge(std::optional<data_type> declared) : declared_(std::move(declared)) {}

  /// The type that the column must have, if it was given one.
  [[nodiscard]] const std::optional<data_type>& declared() const noexcept { return declared_; }

  [[nodiscard]] profile seen() const noexcept { return seen_.load(std::memory_order_relaxed); }

  /// Takes in `more`, and gives all that has been seen.
  profile add(const profile& more) noexcept {
    profile known = seen();
    while ((known | more) != known && !seen_.compare_exchange_weak(known, known | more)) {
    }
    return known | more;
  }

  /// Likewise, for values that their source gives a `type`.
  profile add_typed(const data_type& type, profile more) {
    const std::lock_guard lock(mutex_);
    if (first_type_.id == type_id::null) first_type_ = type;
    if (type != first_type_ && type.id != type_id::null) more.traits |= profile::untyped;
    return add(more);
  }

 private:
  std::optional<data_type> declared_;
  std::atomic<profile> seen_;
  std::mutex mutex_;
  data_type first_type_;
};

/// Pools what parsers learn about columns across a load's batches and objects, so that each batch starts
/// from the right guess. After one reading of all the input, every name and every guess is final.
/// Any thread may use it.
class type_tracker {
 public:
  /// `table_columns` are those of a table that exists already.
  explicit type_tracker(const schema& table_columns = {}) {
    for (const field& each : table_columns) {
      if (each.type.id == type_id::null) continue;  // The sink will say why that cannot be filled.
      table_.add(each.name, columns_.size());
      add(each.name, each.type);
    }
  }

  /// See `name_registry`.
  std::vector<std::string> name(std::span<const std::string> written, schema_naming naming,
                                name_registry::object_names& object) {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> names = names_.name(written, naming, object);
    has_renamed_ = names_.has_renamed();
    return names;
  }

  [[nodiscard]] bool has_renamed() const noexcept { return has_renamed_; }

  /// For a second reading.
  void start_over() {
    const std::lock_guard lock(mutex_);
    names_.start_over();
    has_renamed_ = false;
  }

  /// The entry for `name`, which lives as long as the tracker. A new one takes the type `declared`.
  column_knowledge& column(const std::string& name, std::optional<data_type> declared) {
    const std::lock_guard lock(mutex_);
    if (const std::size_t stored = table_.find(name); stored != name_index::none) {
      if (!declared || declared == columns_[stored].declared()) return columns_[stored];
      throw error(error_kind::usage,
                  fmt::format("columns (--columns) says {}, but the table has {}", to_string(*declared),
                              to_string(*columns_[stored].declared())),
                  {.column = name});
    }
    const std::size_t index = index_.find_exact(name);
    return index != name_index::none ? columns_[index] : add(name, std::move(declared));
  }

 private:
  column_knowledge& add(const std::string& name, std::optional<data_type> declared) {
    if (columns_.size() == max_columns) {
      throw error(error_kind::limit, fmt::format("the input has more than {} columns", max_columns));
    }
    index_.add(name, columns_.size());
    return columns_.emplace_back(std::move(declared));
  }

  std::mutex mutex_;
  name_registry names_;
  std::atomic<bool> has_renamed_ = false;
  name_index table_;
  name_index index_;
  std::deque<column_knowledge> columns_;
};

}  // namespace streamload
