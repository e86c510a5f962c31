#pragma once

#include <utility>

#include <streamload/core/block.hpp>
#include <streamload/core/object.hpp>
#include <streamload/core/stream.hpp>

namespace streamload {

/// Part of an object as it is stored. It counts towards the run's `bytes_fetched`.
inline stream<block> fetch_range(object what, byte_range range) {
  if (!what.source) throw error(error_kind::usage, "the object has no source to fetch it from", {what.key});
  if (range.offset > what.size || range.size > what.size - range.offset) {
    throw error(error_kind::bad_data, "a range beyond its end was asked for", {what.uri()});
  }
  stream<block> blocks = what.source->read(what, range);
  for (;;) {
    auto piece = co_await blocks.next();
    if (!piece) break;
    this_run().progress->bytes_fetched += piece->size();
    co_yield std::move(*piece);
  }
}

/// An object and its content. Nothing is fetched until it is asked for.
struct body {
  streamload::object object;
  stream<block> blocks;  ///< The content in order, as the stages so far have made it.

  /// Any part of the bytes as they are stored, for formats that seek.
  [[nodiscard]] stream<block> read(byte_range range) const { return fetch_range(object, range); }
};

}  // namespace streamload
