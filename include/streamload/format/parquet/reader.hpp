#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <streamload/core/body.hpp>
#include <streamload/core/merge.hpp>
#include <streamload/format/parquet/failure.hpp>
#include <streamload/format/parquet/group_decoder.hpp>
#include <streamload/format/parquet/plan.hpp>
#include <streamload/format/parquet/reservation.hpp>
#include <streamload/format/parquet/stored_file.hpp>
#include <streamload/format/parse_context.hpp>

namespace streamload::detail::pq {

inline stream<batch> read_group(const stored_file& stored, const file_plan& file, const group_plan& group,
                                std::size_t max_value_bytes, [[maybe_unused]] reservation input) {
  task<std::vector<block>> fetching = stored.read_all(group.ranges);
  std::vector<block> fetched = co_await fetching;
  std::optional<group_decoder> decoder;
  const auto decode = [&] {
    if (!decoder) decoder.emplace(file, group, std::move(fetched), max_value_bytes);
    return decoder->next();
  };
  while (!decoder || !decoder->is_done()) {
    task<batch> decoding = in_libparquet(decode);
    batch rows = co_await decoding;
    co_yield std::move(rows);
  }
}

// A job's `bytes` is also how much output may wait for its turn, so the fetched ranges are reserved apart.
inline stream<job<batch>> group_jobs(const stored_file& stored, const file_plan& file,
                                     std::size_t max_value_bytes) {
  constexpr std::uint64_t max_waiting_bytes = 32 << 20;
  for (const group_plan& group : file.groups) {
    reservation input;
    for (const byte_range& range : group.ranges) input.add(range.size);
    job<batch> reading{read_group(stored, file, group, max_value_bytes, std::move(input)),
                       std::min(group.decoded_bytes, max_waiting_bytes)};
    co_yield std::move(reading);
  }
}

inline task<file_plan> read_plan(const stored_file& stored, const std::vector<std::string>& select,
                                 object_context& context) {
  const block thrift = co_await stored.read_footer();
  const auto plan = [&] { return plan_file(thrift.view(), stored.size(), select, context); };
  task<file_plan> planning = in_libparquet(plan);
  co_return co_await planning;
}

/// One object's rows, in order. Its row groups are fetched and decoded in parallel.
inline stream<batch> read_object(body input, std::vector<std::string> select, object_context& context) {
  stored_file stored(std::move(input));
  co_await stored.open();
  if (stored.size() == 0) co_return;
  context.describe("Parquet");
  const file_plan file = co_await read_plan(stored, select, context);
  if (file.columns.empty()) co_return;
  if (file.groups.empty()) co_yield empty_batch(file);

  const merge_options concurrency{.width = this_run().workers->threads(), .ordered = true};
  stream<batch> batches = merge(group_jobs(stored, file, context.options().max_record_bytes), concurrency);
  for (;;) {
    auto rows = co_await batches.next();
    if (!rows) break;
    co_yield std::move(*rows);
  }
}

}  // namespace streamload::detail::pq
