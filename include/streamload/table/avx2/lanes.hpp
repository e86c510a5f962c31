#pragma once

// Four cells at a time, one in each 64-bit lane. The kernels built on this take only the commonest
// spellings, and leave every other cell to the readers, which alone define what a type accepts.

#ifdef __x86_64__

#include <cstddef>
#include <cstdint>

#include <immintrin.h>

#include <streamload/core/isa.hpp>
#include <streamload/table/cells.hpp>

#define STREAMLOAD_LANES [[STREAMLOAD_AVX2, gnu::always_inline]] inline

namespace streamload::detail::avx2 {

/// Has the usual operators, lane by lane. A comparison gives all ones for true.
using lanes = std::int64_t __attribute__((vector_size(32), may_alias));
inline constexpr std::size_t lane_count = 4;

STREAMLOAD_LANES __m256i raw(lanes v) { return reinterpret_cast<__m256i>(v); }
STREAMLOAD_LANES lanes cooked(__m256i v) { return reinterpret_cast<lanes>(v); }
STREAMLOAD_LANES lanes each(std::uint64_t value) { return lanes{} + static_cast<std::int64_t>(value); }
STREAMLOAD_LANES lanes each_byte(std::uint8_t value) { return each(value * 0x0101'0101'0101'0101ULL); }

/// Unlike the operators, these fill with zeros, and give zero for a count that is not from 0 to 63.
STREAMLOAD_LANES lanes shift_left(lanes v, lanes bits) {
  return cooked(_mm256_sllv_epi64(raw(v), raw(bits)));
}
STREAMLOAD_LANES lanes shift_right(lanes v, lanes bits) {
  return cooked(_mm256_srlv_epi64(raw(v), raw(bits)));
}
STREAMLOAD_LANES lanes shift_right(lanes v, int bits) { return cooked(_mm256_srli_epi64(raw(v), bits)); }

/// The product of the lanes' low 32 bits.
STREAMLOAD_LANES lanes times(lanes v, std::uint32_t factor) {
  return cooked(_mm256_mul_epu32(raw(v), raw(each(factor))));
}

STREAMLOAD_LANES lanes bytes_equal(lanes v, lanes wanted) {
  return cooked(_mm256_cmpeq_epi8(raw(v), raw(wanted)));
}

/// By how much each byte is over its limit.
STREAMLOAD_LANES lanes bytes_over(lanes v, lanes limits) {
  return cooked(_mm256_subs_epu8(raw(v), raw(limits)));
}
STREAMLOAD_LANES lanes bytes_max(lanes a, lanes b) { return cooked(_mm256_max_epu8(raw(a), raw(b))); }
STREAMLOAD_LANES lanes sum_of_bytes(lanes v) {
  return cooked(_mm256_sad_epu8(raw(v), _mm256_setzero_si256()));
}

/// Multiplies each byte by its weight and adds neighbours, giving 16-bit parts.
STREAMLOAD_LANES lanes weigh_bytes(lanes v, std::uint64_t weights) {
  return cooked(_mm256_maddubs_epi16(raw(v), raw(each(weights))));
}

/// Likewise from 16-bit parts to 32-bit ones.
STREAMLOAD_LANES lanes weigh_pairs(lanes v, std::uint64_t weights) {
  return cooked(_mm256_madd_epi16(raw(v), raw(each(weights))));
}

/// A bit for each lane that is true.
STREAMLOAD_LANES unsigned bits_of(lanes truth) {
  return static_cast<unsigned>(_mm256_movemask_pd(_mm256_castsi256_pd(raw(truth))));
}

template <class T>
STREAMLOAD_LANES void store(T* to, lanes v) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), raw(v));
}

/// Each lane has a cell's `begin` in its low half, and its `end` in the high one.
STREAMLOAD_LANES lanes load_places(const cell* four) {
  return cooked(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(four)));
}

/// The sizes of four cells, in bits.
STREAMLOAD_LANES lanes bit_sizes(const cell* four) {
  return times(shift_right(load_places(four), 32) - load_places(four), 8);
}

/// Sixteen bytes for each of four cells.
struct words {
  lanes first;
  lanes second;
};

/// Loads from `text + offset`, where `offset` is each cell's `begin` or its `end`.
STREAMLOAD_LANES words load_words(const char* text, const cell* four, std::uint32_t cell::* offset) {
  const auto at = [&](std::size_t i) { return reinterpret_cast<const __m128i*>(text + four[i].*offset); };
  const __m256i even = _mm256_loadu2_m128i(at(2), at(0));
  const __m256i odd = _mm256_loadu2_m128i(at(3), at(1));
  return {cooked(_mm256_unpacklo_epi64(even, odd)), cooked(_mm256_unpackhi_epi64(even, odd))};
}

}  // namespace streamload::detail::avx2

#endif
