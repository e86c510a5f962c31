#pragma once

#ifdef __x86_64__

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <streamload/table/avx2/lanes.hpp>
#include <streamload/table/column.hpp>

namespace streamload::detail::avx2 {

/// Makes every cell's view. Short and long texts mix at random in real columns, so nothing branches on that.
[[STREAMLOAD_AVX2]] inline void make_views(const cells& input, text_view* views) {
  const cells tile = input;
  for (std::size_t row = 0; row < tile.size(); row += lane_count) {
    const cell* const four = tile.places.data() + row;
    const lanes bits = bit_sizes(four);
    const auto [head_text, tail_text] = load_words(tile.text - 4, four, &cell::begin);
    const lanes head =
        (head_text & ~shift_left(each(~0ULL), bits + 32) & each(~0ULL << 32)) | shift_right(bits, 3);
    const lanes inline_tail = tail_text & shift_right(each(~0ULL), text_view::max_inline * 8 - bits);
    const lanes location = (load_places(four) << 32 | tile.block_index) & (bits > text_view::max_inline * 8);
    const __m256i even = _mm256_unpacklo_epi64(raw(head), raw(inline_tail | location));
    const __m256i odd = _mm256_unpackhi_epi64(raw(head), raw(inline_tail | location));
    auto* const out = reinterpret_cast<__m128i*>(views + row);
    _mm256_storeu2_m128i(out + 2, out, even);
    _mm256_storeu2_m128i(out + 3, out + 1, odd);
  }
}

/// A bit for each of the eight cells from `first` on that is empty.
STREAMLOAD_LANES unsigned empty_among_eight(const cell* first) {
  const __m256 front = _mm256_castsi256_ps(raw(load_places(first)));
  const __m256 back = _mm256_castsi256_ps(raw(load_places(first + 4)));
  const __m256i begins = _mm256_castps_si256(_mm256_shuffle_ps(front, back, 0b10'00'10'00));
  const __m256i ends = _mm256_castps_si256(_mm256_shuffle_ps(front, back, 0b11'01'11'01));
  const __m256i empty = _mm256_permute4x64_epi64(_mm256_cmpeq_epi32(begins, ends), 0b11'01'10'00);
  return static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(empty)));
}

/// A bit for each cell that is empty, and perhaps for some after the last.
[[STREAMLOAD_AVX2]] inline tile_bits find_empty(const cells& input) {
  const std::span<const cell> places = input.places;
  std::array<std::uint8_t, sizeof(tile_bits)> bytes{};
  for (std::size_t i = 0; 8 * i < places.size(); ++i)
    bytes[i] = static_cast<std::uint8_t>(empty_among_eight(places.data() + 8 * i));
  return std::bit_cast<tile_bits>(bytes);
}

}  // namespace streamload::detail::avx2

#endif
