#pragma once

#include <concepts>
#include <utility>

#include <streamload/core/body.hpp>
#include <streamload/core/stream.hpp>
#include <streamload/format/parse_context.hpp>
#include <streamload/table/batch.hpp>

namespace streamload {

/// Turns one object's content into batches, in row order. `read` is called for several objects at once, and
/// the format and the context outlive its stream. Its errors need not name the object.
template <class Format>
concept format =
    std::copy_constructible<Format> && requires(const Format reader, body input, object_context& context) {
      { reader.read(std::move(input), context) } -> std::same_as<stream<batch>>;
    };

}  // namespace streamload
