#pragma once

#include <utility>

#include <streamload/core/body.hpp>
#include <streamload/core/object.hpp>
#include <streamload/core/pipe.hpp>
#include <streamload/core/stream.hpp>

namespace streamload {
namespace detail {

inline stream<block> read_whole(object what) {
  if (!what.source) throw error(error_kind::usage, "the object has no source to fetch it from", {what.key});
  const byte_range all{0, what.size};
  stream<block> blocks = what.source->read(what, all);
  for (;;) {
    auto piece = co_await blocks.next();
    if (!piece) break;
    this_run().progress->bytes_fetched += piece->size();
    co_yield std::move(*piece);
  }
}

inline stream<body> fetch_each(stream<object> objects) {
  for (;;) {
    auto what = co_await objects.next();
    if (!what) break;
    body lazy{*what, read_whole(*what)};
    co_yield std::move(lazy);
  }
}

}  // namespace detail

/// `stream<object>` to `stream<body>`. A body is read only when its blocks are asked for: in parallel ranges
/// if it is large, and all from the version that was listed.
inline auto fetch() {
  return stage{[](stream<object> objects) { return detail::fetch_each(std::move(objects)); }};
}

}  // namespace streamload
