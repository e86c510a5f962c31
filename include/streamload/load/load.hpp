#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <streamload/core/object.hpp>
#include <streamload/core/pipe.hpp>
#include <streamload/ops/sink.hpp>
#include <streamload/sink/table_writer.hpp>
#include <streamload/table/type_tracker.hpp>

namespace streamload {

/// What a load does to a table that exists.
enum class incremental_strategy : std::uint8_t {
  append,   ///< Adds every row again. The table gains no column, and its types stay.
  replace,  ///< Swaps the table in one step.
};

struct load_options {
  /// Without one, a table that has rows is refused, so that running a load twice cannot repeat them.
  std::optional<streamload::incremental_strategy> incremental_strategy{};
};

/// A reusable pipeline from objects to batches, such as `fetch() | decompress() | parse(csv{})`.
template <class Stages>
concept load_stages = std::copy_constructible<Stages> && requires(Stages stages, stream<object> objects) {
  { std::move(objects) | stages } -> std::same_as<stream<batch>>;
};

namespace detail {

/// One load into a table. It reads the objects a second time if a column's type proves wrong too late.
template <load_stages Stages, table_sink Sink>
class table_load {
 public:
  table_load(stream<object> objects, Stages stages, Sink target, load_options options)
      : unread_(std::move(objects)),
        stages_(std::move(stages)),
        target_(std::move(target)),
        options_(options) {}

  task<report> run() {
    try {
      co_await attempt();
      co_return counted_.finish();
    } catch (const late_conflict&) {
      // What follows cannot be in a handler, which may not await.
    }
    // Reading the rest settles every type, so there is never a third attempt.
    for (;;) {
      const auto rows = co_await batches_.next();
      if (!rows) break;
    }
    for (const object& each : read_) this_run().progress->bytes_expected += each.size;
    this_run().progress->rows_parsed = 0;
    unread_ = stream_of(std::exchange(read_, {}));
    counted_.start_over();
    types_->start_over();
    co_await attempt();
    co_return counted_.finish();
  }

 private:
  task<> attempt() {
    auto transaction = co_await target_.begin();
    co_await commit_or_roll_back(transaction, write(transaction));
  }

  task<> write(typename Sink::transaction& transaction) {
    std::optional<stored_table> existing = co_await transaction.find_table(name_);
    if (existing && existing->has_rows && !options_.incremental_strategy) {
      throw error(error_kind::destination,
                  "the table already has rows; set incremental_strategy "
                  "(--incremental-strategy) to append or replace");
    }
    const bool replaces = existing && options_.incremental_strategy == incremental_strategy::replace;
    if (replaces) existing.reset();
    if (!types_) types_ = std::make_shared<type_tracker>(existing ? existing->columns : schema{});

    batches_ = remembering() | stages_;
    table_writer writer(transaction, name_, existing, batches_, counted_);
    const bool wrote = co_await writer.write();
    if (replaces && !wrote)
      throw error(error_kind::bad_data, "the input is empty, so the table is not replaced");
  }

  stream<object> remembering() {
    for (;;) {
      auto each = co_await unread_.next();
      if (!each) break;
      each->types = types_;
      read_.push_back(*each);
      co_yield std::move(*each);
    }
  }

  stream<object> unread_;
  Stages stages_;
  Sink target_;
  table_name name_ = target_.name();
  load_options options_;
  std::shared_ptr<type_tracker> types_;
  std::vector<object> read_;
  tally counted_;
  stream<batch> batches_;  // Last, since it uses the others while it runs.
};

}  // namespace detail

/// Loads `objects` through `stages` into `target`, all or nothing. Unlike `sink`, it gives the table that
/// seeing all the input first would give, however late a value comes that needs another type.
template <load_stages Stages, destination Sink>
task<report> load(stream<object> objects, Stages stages, Sink target, load_options options = {}) {
  if constexpr (table_sink<Sink>) {
    detail::table_load loading(std::move(objects), std::move(stages), std::move(target), options);
    co_return co_await loading.run();
  } else {
    co_return co_await detail::consume(std::move(objects) | std::move(stages), std::move(target));
  }
}

}  // namespace streamload
