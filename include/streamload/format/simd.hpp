#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <streamload/core/isa.hpp>

// The thin layer under the scanners: a few operations on 64 bytes, for each instruction set.
//
//   equal(bytes, c)                  a bit for each byte that is `c`
//   non_ascii(bytes)                 not zero if any byte is over 127
//   is_ascii_without(bytes, a, b)    whether no byte is `a`, `b` or over 127
//   prefix_xor(bits)                 each bit becomes the parity of those up to it
//   write_positions(out, base, bits) writes `base + i` for each set bit, and rubbish in up to 16 entries more

namespace streamload::detail::simd {

struct portable {
  static std::uint64_t equal(const char* bytes, char c) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < 8; ++i) {
      const std::uint64_t difference = word(bytes, i) ^ (ones * static_cast<unsigned char>(c));
      const std::uint64_t zeros = ~(((difference & (127 * ones)) + 127 * ones) | difference) & (128 * ones);
      // The product gathers the bytes' top bits in its own top byte.
      bits |= ((zeros * 0x0002'0408'1020'4081) >> 56) << (8 * i);
    }
    return bits;
  }

  static std::uint64_t non_ascii(const char* bytes) {
    std::uint64_t all = 0;
    for (std::size_t i = 0; i < 8; ++i) all |= word(bytes, i);
    return all & (128 * ones);
  }

  static bool is_ascii_without(const char* bytes, char a, char b) {
    return (equal(bytes, a) | equal(bytes, b) | non_ascii(bytes)) == 0;
  }

  static std::uint64_t prefix_xor(std::uint64_t bits) {
    for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
  }

  static void write_positions(std::uint32_t* out, std::uint32_t base, std::uint64_t bits) {
    for (; bits != 0; bits &= bits - 1) *out++ = base + static_cast<std::uint32_t>(std::countr_zero(bits));
  }

 private:
  static constexpr std::uint64_t ones = 0x0101'0101'0101'0101;

  static std::uint64_t word(const char* bytes, std::size_t index) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes + 8 * index, sizeof value);
    return value;
  }
};

#ifdef __x86_64__

struct avx2 {
  [[STREAMLOAD_AVX2]] static std::uint64_t equal(const char* bytes, char c) {
    const __m256i wanted = _mm256_set1_epi8(c);
    const auto low =
        static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(half(bytes, 0), wanted)));
    const auto high =
        static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(half(bytes, 1), wanted)));
    return std::uint64_t{high} << 32 | low;
  }

  [[STREAMLOAD_AVX2]] static std::uint64_t non_ascii(const char* bytes) {
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_or_si256(half(bytes, 0), half(bytes, 1))));
  }

  [[STREAMLOAD_AVX2]] static bool is_ascii_without(const char* bytes, char a, char b) {
    __m256i top_bits = _mm256_setzero_si256();
    for (std::size_t i = 0; i < 2; ++i) {
      const __m256i v = half(bytes, i);
      top_bits |= v | _mm256_cmpeq_epi8(v, _mm256_set1_epi8(a)) | _mm256_cmpeq_epi8(v, _mm256_set1_epi8(b));
    }
    return _mm256_movemask_epi8(top_bits) == 0;
  }

  // A carry-less product with all ones adds, without carries, every left shift of the bits.
  [[STREAMLOAD_AVX2]] static std::uint64_t prefix_xor(std::uint64_t bits) {
    const __m128i product =
        _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<long long>(bits)), _mm_set1_epi8(-1), 0);
    return static_cast<std::uint64_t>(_mm_cvtsi128_si64(product));
  }

  // Looks each byte of bits up in a table, so the work does not vary and no branch is guessed wrong.
  [[STREAMLOAD_AVX2]] static void write_positions(std::uint32_t* out, std::uint32_t base,
                                                  std::uint64_t bits) {
    __m256i offset = _mm256_set1_epi32(static_cast<int>(base));
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; ++i) {
      const auto byte = static_cast<std::uint8_t>(bits >> (8 * i));
      const __m256i positions = _mm256_load_si256(reinterpret_cast<const __m256i*>(set_bits[byte].data()));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), _mm256_add_epi32(positions, offset));
      out += std::popcount(byte);
      offset = _mm256_add_epi32(offset, _mm256_set1_epi32(8));
    }
  }

 private:
  alignas(32) static constexpr auto set_bits = [] {
    std::array<std::array<std::uint32_t, 8>, 256> table{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      for (std::uint32_t bit = 0, count = 0; bit < 8; ++bit) {
        if (((byte >> bit) & 1) != 0) table[byte][count++] = bit;
      }
    }
    return table;
  }();

  [[STREAMLOAD_AVX2]] static __m256i half(const char* bytes, std::size_t index) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes) + index);
  }
};

struct avx512 : avx2 {
  [[STREAMLOAD_AVX512]] static std::uint64_t equal(const char* bytes, char c) {
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(c));
  }

  [[STREAMLOAD_AVX512]] static std::uint64_t non_ascii(const char* bytes) {
    return _mm512_movepi8_mask(_mm512_loadu_si512(bytes));
  }

  [[STREAMLOAD_AVX512]] static bool is_ascii_without(const char* bytes, char a, char b) {
    return (equal(bytes, a) | equal(bytes, b) | non_ascii(bytes)) == 0;
  }

  [[STREAMLOAD_AVX512]] static void write_positions(std::uint32_t* out, std::uint32_t base,
                                                    std::uint64_t bits) {
    alignas(64) std::array<std::uint8_t, 64> packed;
    _mm512_storeu_si512(packed.data(), _mm512_maskz_compress_epi8(bits, _mm512_loadu_si512(indices.data())));
    const __m512i offset = _mm512_set1_epi32(static_cast<int>(base));
    int done = 0;
    do {
      const __m128i sixteen = _mm_loadu_si128(reinterpret_cast<const __m128i*>(packed.data() + done));
      _mm512_storeu_si512(out + done, _mm512_add_epi32(_mm512_maskz_cvtepu8_epi32(0xFFFF, sixteen), offset));
      done += 16;
    } while (done < std::popcount(bits));
  }

 private:
  static constexpr auto indices = [] {
    std::array<std::uint8_t, 64> all{};
    for (std::uint8_t i = 0; i < 64; ++i) all[i] = i;
    return all;
  }();
};

template <class Algorithm>
[[STREAMLOAD_AVX2, gnu::flatten]] void run_avx2(const Algorithm& algorithm) {
  algorithm(avx2{});
}

template <class Algorithm>
[[STREAMLOAD_AVX512, gnu::flatten]] void run_avx512(const Algorithm& algorithm) {
  algorithm(avx512{});
}

#endif

/// The bytes that an escape character comes before, given a bit for each of those up to `last_bit`.
/// `escaping` says whether the word before ended in one, and is updated.
inline std::uint64_t escaped_bytes(std::uint64_t escapes, unsigned last_bit, std::uint64_t& escaping) {
  std::uint64_t escaped = escaping;
  escaping = 0;
  for (escapes &= ~escaped; escapes != 0;) {
    const std::uint64_t first = escapes & (0 - escapes);
    escaped |= first << 1;
    escaping = first >> last_bit;
    escapes &= ~(first | first << 1);
  }
  return escaped;
}

/// Calls `algorithm` with the layer for `set`, all of it compiled for that instruction set.
template <class Algorithm>
void dispatch([[maybe_unused]] isa set, const Algorithm& algorithm) {
#ifdef __x86_64__
  if (set == isa::avx512) return run_avx512(algorithm);
  if (set == isa::avx2) return run_avx2(algorithm);
#endif
  algorithm(portable{});
}

}  // namespace streamload::detail::simd
