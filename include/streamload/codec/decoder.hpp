#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <streamload/core/block.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/stream.hpp>

namespace streamload {

/// Turns bytes into other bytes, piece by piece and without I/O.
class decoder {
 public:
  decoder() = default;
  decoder(const decoder&) = delete;
  decoder& operator=(const decoder&) = delete;
  virtual ~decoder() = default;

  /// Takes from the front of `input` and fills from the front of `output`, shortening both, until one is
  /// used up. Gives whether `output` was what stopped it.
  virtual bool decode(std::string_view& input, std::span<char>& output) = 0;

  /// Throws unless the input may end here.
  virtual void finish() = 0;

  /// After `finish`: output that was waiting to see what came next.
  virtual std::string held_back() { return {}; }

 protected:
  static error cut_short(std::string_view name) {
    return {error_kind::bad_data, fmt::format("the {} stream is cut short; the object is incomplete", name)};
  }
  static error corrupt(std::string_view name, std::string_view reason) {
    return {error_kind::bad_data, fmt::format("the {} stream is corrupt: {}", name, reason)};
  }
};

/// Runs `input` through a decoder, in memory that does not grow with either.
inline stream<block> decode(stream<block> input, std::unique_ptr<decoder> codec) {
  buffer output(preferred_block_bytes);
  std::span<char> space = output.span();
  for (;;) {
    const auto piece = co_await input.next();
    if (!piece) break;
    for (std::string_view rest = piece->view(); codec->decode(rest, space); space = output.span()) {
      const std::size_t filled = output.size() - space.size();
      co_yield std::move(output).freeze(filled);
      output = buffer(preferred_block_bytes);
    }
  }
  codec->finish();
  if (const std::size_t filled = output.size() - space.size(); filled != 0)
    co_yield std::move(output).freeze(filled);
  if (const std::string last = codec->held_back(); !last.empty()) co_yield block::copy_of(last);
}

}  // namespace streamload
