#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include <streamload/codec/bzip2.hpp>
#include <streamload/codec/gzip.hpp>
#include <streamload/codec/xz.hpp>
#include <streamload/codec/zstd.hpp>
#include <streamload/core/block.hpp>
#include <streamload/core/lookahead.hpp>
#include <streamload/core/stream.hpp>

namespace streamload {

/// The decoder for what starts with `head`, of at least ten bytes; none if it is not compressed.
inline std::unique_ptr<decoder> decompressor_for(std::string_view head) {
  if (gzip_decoder::recognises(head)) return std::make_unique<gzip_decoder>();
  if (zstd_decoder::recognises(head)) return std::make_unique<zstd_decoder>();
  if (bzip2_decoder::recognises(head)) return std::make_unique<bzip2_decoder>();
  if (xz_decoder::recognises(head)) return std::make_unique<xz_decoder>();
  return nullptr;
}

/// The content of `stored`: decompressed if its first bytes say so, and otherwise as it is.
inline stream<block> decompressed(stream<block> stored) {
  lookahead ahead(std::move(stored));
  const std::string_view head = co_await ahead.peek(10);
  std::unique_ptr<decoder> codec = decompressor_for(head);
  stream<block> content = std::move(ahead).from();
  if (codec) content = decode(std::move(content), std::move(codec));
  for (;;) {
    auto piece = co_await content.next();
    if (!piece) break;
    co_yield std::move(*piece);
  }
}

}  // namespace streamload
