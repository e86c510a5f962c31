#pragma once

#ifdef __x86_64__

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <streamload/table/avx2/lanes.hpp>
#include <streamload/table/exact_double.hpp>
#include <streamload/table/profile.hpp>
#include <streamload/table/row_set.hpp>

namespace streamload::detail::avx2 {

/// The end of a text as digit values, one in each byte, with the units in the top byte of `low`.
/// Without `Wide`, `high` is not used, which halves the work for texts of up to eight bytes.
template <bool Wide>
struct digits {
  lanes high;
  lanes low;

  /// Removes a point by moving all that is before it up one place, and gives how many digits follow it.
  /// A second point stays.
  STREAMLOAD_LANES lanes remove_point(lanes point, lanes& has_point) {
    const lanes low_point = bytes_equal(low, point) & each_byte(1);
    const lanes high_point = Wide ? bytes_equal(high, point) & each_byte(1) : lanes{};
    const lanes in_low = low_point > 0;
    const lanes in_high = high_point > 0;
    // A byte's lowest bit, moved up a byte and less one, is a mask of that byte and all before it.
    const lanes low_moves = ((low_point << 8) - 1) & in_low;
    const lanes high_moves = (((high_point << 8) - 1) & in_high) | in_low;
    low = (low & ~low_moves) | ((low << 8 | (Wide ? shift_right(high, 56) : lanes{})) & low_moves);
    if constexpr (Wide) high = (high & ~high_moves) | (high << 8 & high_moves);
    has_point = in_low | in_high;
    return sum_of_bytes((~low_moves & each_byte(1)) + (Wide ? ~high_moves & each_byte(1) : lanes{})) &
           has_point;
  }

  /// Not zero where a byte is no digit.
  STREAMLOAD_LANES lanes faults() const {
    return bytes_over(Wide ? bytes_max(high, low) : low, each_byte(9));
  }

  STREAMLOAD_LANES lanes value() const {
    return Wide ? times(value_of(high), 100'000'000) + value_of(low) : value_of(low);
  }

  // Pairs of digits, then fours, then all eight.
  STREAMLOAD_LANES static lanes value_of(lanes word) {
    const lanes fours = weigh_pairs(weigh_bytes(word, 0x010A'010A'010A'010A), 0x0001'0064'0001'0064);
    return times(fours, 10'000) + shift_right(fours, 32);
  }
};

/// `whole` / 10^`scale`, for up to 15 digits. Both sides are exact, so the result is correctly rounded.
template <bool Wide>
STREAMLOAD_LANES lanes to_double_bits(lanes whole, lanes scale) {
  // A value below 2^52 can simply become the mantissa of 2^52.
  const __m256d offset = _mm256_set1_pd(0x1p52);
  const __m256d dividend = _mm256_or_pd(_mm256_castsi256_pd(raw(whole)), offset) - offset;
  // The doubles from 1 to 10^7 have all their bits in their upper halves.
  const __m256i upper_halves = _mm256_setr_epi32(0x3FF00000, 0x40240000, 0x40590000, 0x408F4000, 0x40C38800,
                                                 0x40F86A00, 0x412E8480, 0x416312D0);
  __m256d divisor =
      _mm256_castsi256_pd(_mm256_slli_epi64(_mm256_permutevar8x32_epi32(upper_halves, raw(scale)), 32));
  if constexpr (Wide)
    divisor = _mm256_blendv_pd(divisor, divisor * 1e8, _mm256_castsi256_pd(raw(scale << 60)));
  return cooked(_mm256_castpd_si256(dividend / divisor));
}

/// Reads four cells whose sizes are `bits`, and gives those that it has left. An empty one reads as zero.
/// `shapes` keeps the most whole digits in each lane's first byte, and the greatest scale in its second.
template <bool Wide, class T>
STREAMLOAD_LANES unsigned read_four_numbers(const char* text, const cell* four, lanes bits, lanes point,
                                            T* values, lanes& shapes) {
  const auto [high, low] = load_words(text - 16, four, &cell::end);
  lanes front = shift_right(low, 64 - bits);
  if constexpr (Wide) front |= shift_right(high, 128 - bits) | shift_left(low, bits - 64);
  const lanes negative = (front & 0xFF) == '-';
  lanes faults = (shift_right(front, negative & 8) & 0xF0FF) == 0x3030;  // A zero that a digit follows.
  if constexpr (Wide) faults |= bits > 128;

  // The sign and all before it become zeros.
  bits -= negative & 8;
  digits<Wide> number{(high ^ each_byte('0')) & shift_left(each(~0ULL), 128 - bits),
                      (low ^ each_byte('0')) & ~shift_right(each(~0ULL), bits)};
  lanes shape = shift_right(bits, 3);
  if constexpr (std::integral<T>) {
    const lanes value = number.value();
    faults |= negative & (value == 0);
    if constexpr (Wide) faults |= value > (1LL << 53);
    store(values, (value ^ negative) - negative);
  } else {
    lanes has_point;
    const lanes scale = number.remove_point(point, has_point);
    const lanes count = shape + has_point;  // True is minus one.
    // `-`, `5.` and `.5` are left to the reader.
    faults |= (negative & (count == 0)) | (has_point & ((scale == 0) | (count == scale)));
    if constexpr (Wide) faults |= count > double_digits;
    shape = (count - scale) | scale << 8;
    store(values, to_double_bits<Wide>(number.value(), scale) | negative << 63);
  }
  const lanes valid = (faults | number.faults()) == 0;
  shapes = bytes_max(shapes, shape & valid);
  return bits_of(valid) ^ 0b1111;
}

/// Reads the plain numbers that have no exponent and fit 16 bytes, and gives their profile.
template <class T>
[[STREAMLOAD_AVX2]] profile read_numbers(const cells& input, T* values, row_set& left) {
  const char* const text = input.text;
  const cell* const places = input.places.data();
  const std::size_t size = input.size();
  const lanes point = each_byte(static_cast<std::uint8_t>(input.spelled.point ^ '0'));
  lanes shapes{};
  std::size_t row = 0;
  for (; row < size; row += lane_count) {
    const lanes bits = bit_sizes(places + row);
    if (bits_of(bits > 64) != 0) break;
    left.add(row, read_four_numbers<false>(text, places + row, bits, point, values + row, shapes));
  }
  for (; row < size; row += lane_count) {
    left.add(row, read_four_numbers<true>(text, places + row, bit_sizes(places + row), point, values + row,
                                          shapes));
  }

  shapes = bytes_max(shapes, lanes{shapes[2], shapes[3]});
  const std::int64_t shape = bytes_max(shapes, lanes{shapes[1]})[0];
  if (shape == 0) return {};
  const auto scale = static_cast<std::uint8_t>(shape >> 8);
  return {scale == 0 ? profile::integer : profile::fraction, static_cast<std::uint8_t>(shape), scale};
}

}  // namespace streamload::detail::avx2

#endif
