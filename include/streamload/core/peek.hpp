#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include <streamload/core/block.hpp>
#include <streamload/core/stream.hpp>
#include <streamload/core/task.hpp>

namespace streamload {

/// Takes the next block, joined with those after it if it is shorter than `size`. The result is shorter
/// than that only at the end of the stream.
inline task<block> take_at_least(stream<block>& blocks, std::size_t size) {
  block head;
  while (head.size() < size) {
    auto more = co_await blocks.next();
    if (!more) break;
    head = head.empty() ? std::move(*more) : block::copy_of(std::string(head.view()).append(more->view()));
  }
  co_return head;
}

/// Yields `head`, if it is not empty, and then `rest`.
inline stream<block> prepend(block head, stream<block> rest) {
  if (!head.empty()) co_yield std::move(head);
  for (;;) {
    auto more = co_await rest.next();
    if (!more) break;
    co_yield std::move(*more);
  }
}

}  // namespace streamload
