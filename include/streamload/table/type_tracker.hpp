#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include <streamload/core/error.hpp>
#include <streamload/table/names.hpp>
#include <streamload/table/profile.hpp>
#include <streamload/table/type.hpp>

namespace streamload {

/// What is known about one column. Any thread may use it.
class column_knowledge {
 public:
  explicit column_knowledge(std::optional<data_type> declared) : declared_(declared) {}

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

 private:
  std::optional<data_type> declared_;
  std::atomic<profile> seen_;
};

/// Pools what parsers learn about columns across a load's batches and objects, so that each batch starts
/// from the right guess. After one reading of all the input, every guess is final.
class type_tracker {
 public:
  /// `table_columns` are those of a table that exists already.
  explicit type_tracker(const schema& table_columns = {}) {
    for (const field& each : table_columns) add(each.name, each.type);
  }

  /// The entry for `name`, which lives as long as the tracker. A new one takes the type `declared`.
  column_knowledge& column(const std::string& name, std::optional<data_type> declared) {
    const std::lock_guard lock(mutex_);
    const std::size_t index = index_.find(name);
    return index != name_index::none ? columns_[index] : add(name, declared);
  }

 private:
  column_knowledge& add(const std::string& name, std::optional<data_type> declared) {
    if (columns_.size() == max_columns) {
      throw error(error_kind::limit, fmt::format("the input has more than {} columns", max_columns));
    }
    index_.add(name, columns_.size());
    return columns_.emplace_back(declared);
  }

  std::mutex mutex_;
  name_index index_;
  std::deque<column_knowledge> columns_;
};

}  // namespace streamload
