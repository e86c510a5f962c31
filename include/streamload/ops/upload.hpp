#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>

#include <streamload/core/block.hpp>
#include <streamload/core/body.hpp>
#include <streamload/core/pipe.hpp>
#include <streamload/core/stream.hpp>
#include <streamload/core/task.hpp>
#include <streamload/store/directory.hpp>

namespace streamload {

namespace detail {

inline stream<block> bytes_of(stream<block> blocks) { return blocks; }

inline stream<block> bytes_of(stream<body> bodies) {
  for (;;) {
    auto each = co_await bodies.next();
    if (!each) break;
    for (;;) {
      auto piece = co_await each->blocks.next();
      if (!piece) break;
      co_yield std::move(*piece);
    }
  }
}

}  // namespace detail

/// `stream<block>`, or `stream<body>` one after another, to `task<std::uint64_t>`. Stores the bytes as one
/// object and gives their count. Until all are there, and if anything fails, what had that key stays.
inline auto upload(any_store store, std::string key, upload_options options = {}) {
  return stage{[store = std::move(store), key = std::move(key),
                options]<class T>(stream<T> input) -> task<std::uint64_t>
                 requires std::same_as<T, block> || std::same_as<T, body>
               { return store.contents()->write(key, detail::bytes_of(std::move(input)), options); }};
}

}  // namespace streamload
