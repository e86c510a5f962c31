#pragma once

#include <utility>

#include <streamload/codec/detect.hpp>
#include <streamload/core/body.hpp>
#include <streamload/core/pipe.hpp>
#include <streamload/core/stream.hpp>

namespace streamload {
namespace detail {

inline stream<body> decompress_each(stream<body> bodies) {
  for (;;) {
    auto each = co_await bodies.next();
    if (!each) break;
    each->blocks = naming_object(decompressed(std::move(each->blocks)), each->object);
    co_yield std::move(*each);
  }
}

}  // namespace detail

/// `stream<body>` to `stream<body>`. Decompresses what is gzip, zstd, bzip2 or xz by its first bytes,
/// whatever its name, and passes the rest through.
inline auto decompress() {
  return stage{[](stream<body> bodies) { return detail::decompress_each(std::move(bodies)); }};
}

}  // namespace streamload
