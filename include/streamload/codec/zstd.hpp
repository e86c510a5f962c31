#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <string_view>

#include <zstd.h>
#include <zstd_errors.h>

#include <streamload/codec/decoder.hpp>
#include <streamload/core/handle.hpp>

namespace streamload {

/// Reads every frame. One with a window over 128 MiB is refused, as by zstd's own command.
class zstd_decoder final : public decoder {
 public:
  /// A frame, or a skippable one such as pzstd starts with.
  static bool recognises(std::string_view head) {
    return head.starts_with("\x28\xB5\x2F\xFD") ||
           (head.size() >= 4 && (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "\x2A\x4D\x18");
  }

  zstd_decoder() {
    if (!context_) throw std::bad_alloc();
  }

  bool decode(std::string_view& input, std::span<char>& output) override {
    while (!output.empty() && (!input.empty() || in_frame_)) {
      ZSTD_inBuffer from{input.data(), input.size(), 0};
      ZSTD_outBuffer to{output.data(), output.size(), 0};
      const std::size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
      if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
        throw error(error_kind::limit,
                    "the zstd stream needs a window of over 128 MiB; compress it without --long");
      }
      if (ZSTD_isError(status) != 0) throw corrupt("zstd", ZSTD_getErrorName(status));
      input.remove_prefix(from.pos);
      output = output.subspan(to.pos);
      in_frame_ = status != 0;
      if (input.empty()) break;
    }
    return output.empty();
  }

  void finish() override {
    if (in_frame_) throw cut_short("zstd");
  }

 private:
  handle<ZSTD_DCtx, ZSTD_freeDCtx> context_{ZSTD_createDCtx()};
  bool in_frame_ = false;
};

}  // namespace streamload
