#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <streamload/core/body.hpp>
#include <streamload/core/merge.hpp>
#include <streamload/core/pipe.hpp>
#include <streamload/format/format.hpp>
#include <streamload/format/source_columns.hpp>
#include <streamload/table/batch.hpp>

namespace streamload {
namespace detail {

template <class Format>
stream<batch> parse_object(const Format& reader, body input, parse_context& context) {
  const auto origin = std::make_shared<const object>(input.object);
  object_context own(context, origin->uri());
  std::optional<source_columns> sources;
  if (context.options().source_columns) sources.emplace(origin->key, context, origin->uri());
  stream<batch> batches = naming_object(reader.read(std::move(input), own), *origin);
  for (bool ended = false; !ended;) {
    std::optional<batch> rows = co_await batches.next();
    ended = !rows;
    if (ended) rows.emplace().ends_object = true;
    rows->origin = origin;
    rows->follows_renaming = context.has_renamed();
    context.count_rejects(*rows);
    if (sources && !rows->columns().empty()) rows = sources->added_to(*rows);
    this_run().progress->rows_parsed += rows->rows();
    co_yield std::move(*rows);
  }
}

template <class Format>
stream<job<batch>> parse_jobs(stream<body> bodies, const Format& reader, const parse_options& options,
                              std::optional<parse_context>& context) {
  for (;;) {
    auto input = co_await bodies.next();
    if (!input) break;
    if (!context)
      context.emplace(options, input->object.types ? input->object.types : std::make_shared<type_tracker>());
    // So the budget allows many small objects at once, whose cost is latency, but few large ones.
    const auto bytes =
        std::clamp<std::uint64_t>(input->object.size, preferred_block_bytes, 8 * preferred_block_bytes);
    job<batch> parsing{parse_object(reader, std::move(*input), *context), bytes};
    co_yield std::move(parsing);
  }
}

template <class Format>
stream<batch> parse_each(stream<body> bodies, Format reader, parse_options options) {
  const std::size_t threads = this_run().workers->threads();
  const merge_options concurrency{.width = threads + 1,
                                  .max_width = std::min<std::size_t>(64 * threads, 512)};
  std::optional<parse_context> context;
  stream<batch> batches = merge(parse_jobs(std::move(bodies), reader, options, context), concurrency);
  for (;;) {
    auto rows = co_await batches.next();
    if (!rows) break;
    co_yield std::move(*rows);
  }
  if (context) context->check_declared_columns_were_found();
}

}  // namespace detail

/// `stream<body>` to `stream<batch>`, on every core. Each object's batches come in order and end with one
/// that has `ends_object` set; those of different objects are interleaved.
template <format Format>
auto parse(Format reader, parse_options options = {}) {
  return stage{[reader = std::move(reader), options = std::move(options)](stream<body> bodies) {
    return detail::parse_each(std::move(bodies), reader, options);
  }};
}

}  // namespace streamload
