#pragma once

#include <utility>

#include <streamload/core/body.hpp>
#include <streamload/core/object.hpp>
#include <streamload/core/pipe.hpp>
#include <streamload/core/stream.hpp>

namespace streamload {
namespace detail {

inline stream<body> fetch_each(stream<object> objects) {
  for (;;) {
    auto what = co_await objects.next();
    if (!what) break;
    body lazy{*what, fetch_range(*what, {0, what->size})};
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
