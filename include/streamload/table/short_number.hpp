#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <streamload/table/exact_double.hpp>

namespace streamload::detail {

/// The common kind of number: plain, with no exponent, and of at most 15 digits.
struct short_number {
  bool valid = false;  ///< If not, the text may still be some other kind of number.
  bool negative = false;
  unsigned whole_digits = 0;
  unsigned scale = 0;
  std::int64_t digits = 0;
};

#ifdef __SSE2__

/// Reads all digits at once, with no branch that depends on them. An empty text reads as zero.
/// The 16 bytes before the end of `text`, and the one at its start, must be readable.
template <bool MayHavePoint>
[[gnu::always_inline]] inline short_number read_short_number(std::string_view text) {
  // Sixteen bytes loaded from offset n have their last n set.
  alignas(32) static constexpr auto ramp = [] {
    std::array<std::int8_t, 32> bytes{};
    for (std::size_t i = 16; i < 32; ++i) bytes[i] = -1;
    return bytes;
  }();
  const auto last_bytes = [](std::size_t count) { return load_unaligned<__m128i>(&ramp[count]); };

  short_number n{.negative = text.data()[0] == '-'};
  const std::size_t size = text.size() - (n.negative ? 1 : 0);
  if (size > (MayHavePoint ? 16 : double_digits)) return {};

  // The number, right-aligned, as digit values with zeros in front.
  __m128i v = load_unaligned<__m128i>(text.data() + text.size() - 16);
  v = _mm_and_si128(_mm_xor_si128(v, _mm_set1_epi8('0')), last_bytes(size));
  unsigned count = static_cast<unsigned>(size);
  unsigned point = 0;
  if constexpr (MayHavePoint) {
    // Close the gap: what is after the point stays, and what is before it moves up one place.
    point = static_cast<unsigned>(_mm_movemask_epi8(_mm_cmpeq_epi8(v, _mm_set1_epi8('.' ^ '0'))));
    const auto staying = static_cast<unsigned>(15 - std::countr_zero(point | 1U << 31)) & 31U;  // 16 if none.
    const __m128i stays = last_bytes(staying);
    v = _mm_or_si128(_mm_and_si128(stays, v), _mm_andnot_si128(stays, _mm_slli_si128(v, 1)));
    n.scale = staying & 15U;
    count -= 1 - (staying >> 4);
  }
  // A second point is still there, and fails like any other byte that is over 9.
  const bool all_digits = _mm_movemask_epi8(_mm_adds_epu8(v, _mm_set1_epi8(127 - 9))) == 0;

  // Pairs of digits, then fours, then eights.
  v = _mm_srli_epi16(_mm_mullo_epi16(v, _mm_set1_epi16(10 << 8 | 1)), 8);
  v = _mm_madd_epi16(v, _mm_set1_epi32(1 << 16 | 100));
  v = _mm_madd_epi16(_mm_packs_epi32(v, v), _mm_set1_epi32(1 << 16 | 10'000));
  const auto halves = static_cast<std::uint64_t>(_mm_cvtsi128_si64(v));
  n.digits = static_cast<std::int64_t>((halves & 0xFFFF'FFFF) * 100'000'000 + (halves >> 32));
  n.whole_digits = count - n.scale;

  // Left to the general reader: `007`, and the odd ones `-`, `-0`, `.` and `1.`.
  const bool padded = (text.data()[n.negative ? 1 : 0] == '0') & (n.whole_digits > 1);
  const bool odd = (n.negative & (n.digits == 0)) | ((point >> 15) != 0);
  n.valid = all_digits & !padded & !odd & (count <= double_digits);
  return n;
}

#else

template <bool MayHavePoint>
short_number read_short_number(std::string_view /*text*/) {
  return {};
}

#endif

}  // namespace streamload::detail
