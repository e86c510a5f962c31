#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <streamload/core/block.hpp>
#include <streamload/core/stream.hpp>
#include <streamload/core/task.hpp>

namespace streamload {

/// Shows the start of a stream of blocks, and then gives the stream back whole.
class lookahead {
 public:
  explicit lookahead(stream<block> blocks) : rest_(std::move(blocks)) {}

  /// The first `size` bytes, or all if there are fewer, however they are cut into blocks.
  /// Valid until the next call.
  task<std::string_view> peek(std::size_t size) {
    while (held_bytes_ < size) {
      auto more = co_await rest_.next();
      if (!more) break;
      held_bytes_ += held_.emplace_back(std::move(*more)).size();
    }
    if (!held_.empty() && held_.front().size() >= std::min(size, held_bytes_))
      co_return held_.front().view().substr(0, size);
    joined_.clear();
    for (const block& each : held_) joined_ += each.view().substr(0, size - joined_.size());
    co_return joined_;
  }

  /// The stream from `offset` on, which is within what has been shown.
  [[nodiscard]] stream<block> from(std::size_t offset = 0) && {
    return replay(std::move(held_), offset, std::move(rest_));
  }

 private:
  static stream<block> replay(std::vector<block> held, std::size_t offset, stream<block> rest) {
    for (block& each : held) {
      const std::size_t skipped = std::min(offset, each.size());
      offset -= skipped;
      if (skipped < each.size()) co_yield std::exchange(each, {}).slice(skipped);
    }
    for (;;) {
      auto more = co_await rest.next();
      if (!more) break;
      co_yield std::move(*more);
    }
  }

  stream<block> rest_;
  std::vector<block> held_;
  std::size_t held_bytes_ = 0;
  std::string joined_;
};

}  // namespace streamload
