#pragma once

#include <cstdint>
#include <new>
#include <span>
#include <string_view>

#include <lzma.h>

#include <streamload/codec/decoder.hpp>

namespace streamload {

/// Reads every stream. One that needs over 128 MiB is refused; `xz -9` needs 65.
class xz_decoder final : public decoder {
 public:
  static bool recognises(std::string_view head) {
    return head.starts_with(
        "\xFD"
        "7zXZ");
  }

  xz_decoder() {
    if (lzma_stream_decoder(&state_, std::uint64_t{128} << 20, LZMA_CONCATENATED) != LZMA_OK)
      throw std::bad_alloc();
  }
  ~xz_decoder() override { lzma_end(&state_); }

  bool decode(std::string_view& input, std::span<char>& output) override {
    state_.next_in = reinterpret_cast<const std::uint8_t*>(input.data());
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    state_.avail_out = output.size();
    const lzma_ret status = lzma_code(&state_, LZMA_RUN);
    if (status == LZMA_MEMLIMIT_ERROR)
      throw error(error_kind::limit, "the xz stream needs over 128 MiB of memory");
    // A buffer error only says that there was nothing to do.
    if (status != LZMA_OK && status != LZMA_BUF_ERROR) throw corrupt("xz", "its data or checksum is wrong");
    input.remove_prefix(input.size() - state_.avail_in);
    output = output.last(state_.avail_out);
    return output.empty();
  }

  void finish() override {
    state_.avail_in = state_.avail_out = 0;
    if (lzma_code(&state_, LZMA_FINISH) != LZMA_STREAM_END) throw cut_short("xz");
  }

 private:
  lzma_stream state_{};
};

}  // namespace streamload
