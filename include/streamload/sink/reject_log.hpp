#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <streamload/sink/sink.hpp>
#include <streamload/table/make_column.hpp>

namespace streamload::detail {

/// Keeps bad rows in `_streamload.rejects`, in the transaction that loads the good ones.
class reject_log {
 public:
  explicit reject_log(const table_name& loaded)
      : table_(loaded.schema.empty() ? loaded.table : loaded.schema + '.' + loaded.table) {}

  void add(const batch& rows) {
    if (rows.rejects.empty()) return;
    const std::string now =
        timestamp_text(std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1)) +
        'Z';
    std::vector<std::vector<std::optional<std::string>>> values(columns_.size());
    for (const reject& each : rows.rejects) {
      const auto unless_empty = [](std::string text) {
        return text.empty() ? std::nullopt : std::optional(std::move(text));
      };
      const std::array<std::optional<std::string>, 7> row{table_,
                                                          as_text(rows.where().object),
                                                          std::to_string(each.line),
                                                          unless_empty(each.column),
                                                          each.reason,
                                                          as_text(each.text),
                                                          now};
      for (std::size_t c = 0; c < row.size(); ++c) values[c].push_back(row[c]);
    }
    auto names = std::make_shared<std::vector<std::string>>();
    std::vector<column> made;
    for (const field& each : columns_) {
      names->push_back(each.name);
      made.push_back(make_column(each.type, values[made.size()]));
    }
    pending_bytes_ += pending_.emplace_back(std::move(names), std::move(made)).footprint();
  }

  /// Whether it is time to interrupt the load for a `flush`.
  [[nodiscard]] bool is_full() const noexcept { return pending_bytes_ >= std::size_t{16} << 20; }

  template <table_transaction Transaction>
  task<> flush(Transaction& transaction) {
    if (pending_.empty()) co_return;
    const table_name log{"_streamload", "rejects"};
    const std::optional<stored_table> existing = co_await transaction.find_table(log);
    if (!existing) co_await transaction.create_table(log, columns_);
    stream<batch> rows = stream_of(std::exchange(pending_, {}));
    pending_bytes_ = 0;
    co_await transaction.insert(log, columns_, std::move(rows), row_order::keep);
  }

 private:
  // What is not UTF-8 is kept in quotes, with `\x` escapes.
  static std::string as_text(const std::string& bytes) {
    return simdjson::validate_utf8(bytes) ? bytes : excerpt(bytes, bytes.size());
  }

  schema columns_{
      {"table_name", {type_id::text}},        {"object", {type_id::text}}, {"line", {type_id::bigint}},
      {"column_name", {type_id::text}},       {"reason", {type_id::text}}, {"raw_text", {type_id::text}},
      {"rejected_at", {type_id::timestamptz}}};
  std::string table_;
  std::vector<batch> pending_;
  std::size_t pending_bytes_ = 0;
};

}  // namespace streamload::detail
