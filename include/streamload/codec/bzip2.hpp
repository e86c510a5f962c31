#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <span>
#include <string_view>

#include <bzlib.h>

#include <streamload/codec/decoder.hpp>

namespace streamload {

/// Reads every stream, of which parallel compressors write many.
class bzip2_decoder final : public decoder {
 public:
  /// `BZh` alone could start a heading, so the mark of the first block, or of the end, must follow,
  /// as far as there are bytes.
  static bool recognises(std::string_view head) {
    using namespace std::string_view_literals;
    if (head.size() <= 4 || !head.starts_with("BZh")) return false;
    const std::string_view mark = head.substr(4, 6);
    return "1AY&SY"sv.starts_with(mark) || "\x17\x72\x45\x38\x50\x90"sv.starts_with(mark);
  }

  ~bzip2_decoder() override { end_stream(); }

  bool decode(std::string_view& input, std::span<char>& output) override {
    while (!output.empty() && (!input.empty() || in_stream_)) {
      if (!in_stream_ && BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
      in_stream_ = true;
      const auto offered = static_cast<unsigned>(std::min(input.size(), std::size_t{1} << 30));
      state_.next_in = const_cast<char*>(input.data());
      state_.avail_in = offered;
      state_.next_out = output.data();
      state_.avail_out = static_cast<unsigned>(output.size());
      const int status = BZ2_bzDecompress(&state_);
      if (status != BZ_OK && status != BZ_STREAM_END) throw corrupt("bzip2", "its data or checksum is wrong");
      input.remove_prefix(offered - state_.avail_in);
      output = output.last(state_.avail_out);
      if (status == BZ_STREAM_END) end_stream();
      if (input.empty()) break;
    }
    return output.empty();
  }

  void finish() override {
    if (in_stream_) throw cut_short("bzip2");
  }

 private:
  void end_stream() {
    if (in_stream_) BZ2_bzDecompressEnd(&state_);
    in_stream_ = false;
  }

  bz_stream state_{};
  bool in_stream_ = false;
};

}  // namespace streamload
