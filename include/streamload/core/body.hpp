#pragma once

#include <streamload/core/block.hpp>
#include <streamload/core/object.hpp>
#include <streamload/core/stream.hpp>

namespace streamload {

/// An object and its content. Nothing is fetched until it is asked for.
struct body {
  streamload::object object;
  stream<block> blocks;  ///< The content in order, as the stages so far have made it.

  /// Any part of the bytes as they are stored, for formats that seek.
  [[nodiscard]] stream<block> read(byte_range range) const { return object.source->read(object, range); }
};

}  // namespace streamload
