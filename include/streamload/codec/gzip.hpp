#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include <isa-l/igzip_lib.h>

#include <streamload/core/block.hpp>
#include <streamload/core/error.hpp>
#include <streamload/core/stream.hpp>

namespace streamload {

inline constexpr std::string_view gzip_magic = "\x1f\x8b";

namespace detail {

/// Inflates a gzip file of any number of members, given in pieces, and checks each member's CRC and length.
class gzip_inflater {
 public:
  gzip_inflater() { isal_inflate_init(state_.get()); }

  /// Inflates from the front of `input` until that is used up or `output` is full. Gives the count made.
  std::size_t inflate(std::string_view& input, std::span<char> output) {
    std::size_t made = 0;
    while (made < output.size()) {
      if (!in_member_ && !begin_member(input)) break;
      state_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input.data()));
      state_->avail_in = static_cast<std::uint32_t>(std::min(input.size(), max_step));
      state_->next_out = reinterpret_cast<std::uint8_t*>(output.data() + made);
      state_->avail_out = static_cast<std::uint32_t>(output.size() - made);
      const std::uint32_t offered = state_->avail_in;
      step();
      input.remove_prefix(offered - state_->avail_in);
      made = output.size() - state_->avail_out;
      in_member_ = state_->block_state != ISAL_BLOCK_FINISH;
      if (in_member_ && input.empty()) break;
    }
    return made;
  }

  /// Throws unless the input so far ends with a whole member.
  void finish() const {
    if (in_member_)
      throw error(error_kind::bad_data, "the gzip stream is cut short; the object is incomplete");
  }

 private:
  static constexpr std::size_t max_step = std::size_t{1} << 30;

  bool begin_member(std::string_view& input) {
    // Tape tools and some writers pad with zeros.
    input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
    if (input.empty()) return false;
    if (input.front() != gzip_magic.front()) {
      throw error(error_kind::bad_data, "the gzip stream is followed by bytes that are not gzip");
    }
    isal_inflate_reset(state_.get());
    isal_gzip_header_init(&header_);
    in_member_ = in_header_ = true;
    return true;
  }

  // isal_inflate can read a header itself, but forgets its flags when the input is split inside it.
  void step() {
    if (in_header_) {
      const int status = isal_read_gzip_header(state_.get(), &header_);
      if (status == ISAL_END_INPUT) return;
      if (status != ISAL_DECOMP_OK) throw error(error_kind::bad_data, "the gzip header is corrupt");
      state_->crc_flag = ISAL_GZIP_NO_HDR_VER;
      in_header_ = false;
    }
    const int status = isal_inflate(state_.get());
    if (status == ISAL_DECOMP_OK) return;
    throw error(error_kind::bad_data, status == ISAL_INCORRECT_CHECKSUM
                                          ? "the gzip stream is corrupt: its checksum does not match"
                                          : "the gzip stream is corrupt");
  }

  std::unique_ptr<inflate_state> state_ = std::make_unique_for_overwrite<inflate_state>();
  isal_gzip_header header_{};
  bool in_member_ = false;
  bool in_header_ = false;
};

}  // namespace detail

/// The content of a gzip file, in memory that does not grow with it. A cut or corrupt one ends in an error.
inline stream<block> gunzip(stream<block> compressed) {
  detail::gzip_inflater inflater;
  buffer output(preferred_block_bytes);
  std::size_t filled = 0;
  for (;;) {
    const auto piece = co_await compressed.next();
    if (!piece) break;
    for (std::string_view input = piece->view();;) {
      filled += inflater.inflate(input, output.span().subspan(filled));
      if (filled < output.size()) break;
      co_yield std::move(output).freeze(std::exchange(filled, 0));
      output = buffer(preferred_block_bytes);
    }
  }
  inflater.finish();
  if (filled != 0) co_yield std::move(output).freeze(filled);
}

}  // namespace streamload
