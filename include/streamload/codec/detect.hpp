#pragma once

#include <string_view>
#include <utility>

#include <streamload/codec/gzip.hpp>
#include <streamload/core/block.hpp>
#include <streamload/core/peek.hpp>
#include <streamload/core/stream.hpp>

namespace streamload {

/// The content of `stored`: inflated if its first bytes say that it is gzip, and otherwise as it is.
inline stream<block> decompressed(stream<block> stored) {
  block head = co_await take_at_least(stored, gzip_magic.size());
  const bool is_gzip = head.view().starts_with(gzip_magic);
  stream<block> content = prepend(std::move(head), std::move(stored));
  if (is_gzip) content = gunzip(std::move(content));
  for (;;) {
    auto piece = co_await content.next();
    if (!piece) break;
    co_yield std::move(*piece);
  }
}

}  // namespace streamload
