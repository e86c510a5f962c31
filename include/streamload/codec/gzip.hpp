#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <isa-l/igzip_lib.h>

#include <streamload/codec/decoder.hpp>

namespace streamload {

/// Reads every member, and checks the CRC and length of each.
class gzip_decoder final : public decoder {
 public:
  static bool recognises(std::string_view head) { return head.starts_with("\x1f\x8b"); }

  gzip_decoder() { isal_inflate_init(&state_); }

  bool decode(std::string_view& input, std::span<char>& output) override {
    while (!output.empty() && (in_member_ || begin_member(input))) {
      const auto offered = static_cast<std::uint32_t>(std::min(input.size(), std::size_t{1} << 30));
      state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
      state_.avail_in = offered;
      state_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
      state_.avail_out = static_cast<std::uint32_t>(output.size());
      step();
      input.remove_prefix(offered - state_.avail_in);
      output = output.last(state_.avail_out);
      in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
      if (in_member_ && input.empty()) break;
    }
    return output.empty();
  }

  void finish() override {
    if (in_member_) throw cut_short("gzip");
  }

 private:
  bool begin_member(std::string_view& input) {
    // Tape tools and some writers pad with zeros.
    input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
    if (input.empty()) return false;
    if (input.front() != '\x1f') throw corrupt("gzip", "it is followed by bytes that are not gzip");
    isal_inflate_reset(&state_);
    isal_gzip_header_init(&header_);
    in_member_ = in_header_ = true;
    return true;
  }

  // isal_inflate can read a header itself, but keeps no header state for when the input is cut inside one.
  void step() {
    if (in_header_) {
      const int status = isal_read_gzip_header(&state_, &header_);
      if (status == ISAL_END_INPUT) return;
      if (status != ISAL_DECOMP_OK) throw corrupt("gzip", "its header is not valid");
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
      in_header_ = false;
    }
    const int status = isal_inflate(&state_);
    if (status == ISAL_DECOMP_OK) return;
    throw corrupt(
        "gzip", status == ISAL_INCORRECT_CHECKSUM ? "its checksum does not match" : "it cannot be inflated");
  }

  inflate_state state_;
  isal_gzip_header header_{};
  bool in_member_ = false;
  bool in_header_ = false;
};

}  // namespace streamload
