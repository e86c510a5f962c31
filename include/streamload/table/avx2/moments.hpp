#pragma once

#ifdef __x86_64__

#include <cstddef>
#include <cstdint>

#include <streamload/table/avx2/lanes.hpp>
#include <streamload/table/moment.hpp>
#include <streamload/table/profile.hpp>
#include <streamload/table/row_set.hpp>

namespace streamload::detail::avx2 {

/// Eight characters as they lie in a lane.
constexpr std::uint64_t word(const char (&text)[9]) {
  std::uint64_t value = 0;
  for (std::size_t i = 8; i-- > 0;) value = value << 8 | static_cast<unsigned char>(text[i]);
  return value;
}

/// Not zero where a byte is outside the range from its byte in `lowest`, a `0` or a separator, to `highest`.
STREAMLOAD_LANES lanes outside(lanes text, std::uint64_t lowest, std::uint64_t highest) {
  return bytes_over(text ^ each(lowest), each(lowest ^ highest));
}

inline constexpr std::int64_t days_before_1970 = 719'469;

/// Reads `YYYY-MM-DD` as days since the end of February of the year 0. The 29th of February is a fault.
STREAMLOAD_LANES lanes read_days(words text, lanes& faults) {
  const lanes digits =
      (text.first & 0xFFFF'FFFF) | (shift_right(text.first, 8) & 0xFFFF'0000'0000) | text.second << 48;
  faults |= outside(text.first, word("0000-00-"), word("9999-19-")) |
            outside(digits, word("00000000"), word("99991939"));
  const lanes pairs = weigh_bytes(digits ^ each_byte('0'), 0x010A'010A'010A'010A);
  const lanes year = weigh_pairs(pairs, 0x0001'0064);
  const lanes month = shift_right(pairs, 32) & 0xFF;
  const lanes day = shift_right(pairs, 48);
  const __m128i month_lengths = _mm_setr_epi8(0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0, 0, 0);
  const lanes last_day = cooked(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(month_lengths), raw(month)));
  faults |= (year == 0) | (month > 12) | (day == 0) | (day > last_day);

  // In a year that starts in March, the leap day is the last, and months start on a straight line.
  const lanes early = month < 3;
  const lanes years = year + early;
  const lanes centuries = shift_right(times(years, 5243), 19);
  const lanes before_month = shift_right(times(month + (early & 12), 979) - 2919, 5);
  return shift_right(times(years, 1461), 2) - centuries + shift_right(centuries, 2) + before_month + day;
}

/// Reads `HH:MM:SS` as seconds.
STREAMLOAD_LANES lanes read_seconds(lanes text, lanes& faults) {
  const lanes parts =
      weigh_bytes(text ^ each(word("00:00:00")), 0x010A'0001'0A00'010A);  // H, M tens, M ones, S
  const lanes halves = weigh_pairs(parts, 0x0001'003C'003C'0E10);
  const lanes seconds = (halves & 0xFFFF'FFFF) + shift_right(halves, 32);
  faults |= outside(text, word("00:00:00"), word("29:59:59")) | (seconds > 86'399);
  return seconds;
}

/// Reads the cells that are just `YYYY-MM-DD`, and gives their profile. An empty one reads as zero.
[[STREAMLOAD_AVX2]] inline profile read_dates(const cells& input, std::int32_t* values, row_set& left) {
  const cells tile = input;
  unsigned any = 0;
  for (std::size_t row = 0; row < tile.size(); row += lane_count) {
    const cell* const four = tile.places.data() + row;
    const lanes bits = bit_sizes(four);
    lanes faults = bits ^ (10 * 8);
    const lanes days = read_days(load_words(tile.text, four, &cell::begin), faults) - days_before_1970;
    const lanes valid = faults == 0;
    const __m256i low_halves =
        _mm256_permutevar8x32_epi32(raw(days & valid), _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(values + row), _mm256_castsi256_si128(low_halves));
    any |= bits_of(valid);
    left.add(row, bits_of(~valid & (bits > 0)));
  }
  return any != 0 ? profile{profile::date} : profile{};
}

inline constexpr std::size_t whole_seconds_size = 19;

/// Reads `YYYY-MM-DD HH:MM:SS` from the start of each cell, and gives the profile of those that end there.
/// The others that start so are `unfinished`. An empty one reads as zero.
[[STREAMLOAD_AVX2]] inline profile read_timestamps(const cells& input, std::int64_t* values,
                                                   row_set& unfinished, row_set& left) {
  const cells tile = input;
  unsigned any = 0;
  for (std::size_t row = 0; row < tile.size(); row += lane_count) {
    const cell* const four = tile.places.data() + row;
    const lanes bits = bit_sizes(four);
    const words date = load_words(tile.text, four, &cell::begin);
    const lanes between = date.second & 0xFF'0000;
    lanes faults = (bits < whole_seconds_size * 8) | ~((between == ' ' << 16) | (between == 'T' << 16));
    const lanes days = read_days(date, faults);
    const lanes seconds = read_seconds(load_words(tile.text + 3, four, &cell::begin).second, faults);
    // A day's microseconds, less their thirteen factors of two, fit 32 bits.
    const lanes micros = (times(days, micros_per_day >> 13) << 13) + times(seconds, micros_per_second);
    const lanes valid = faults == 0;
    store(values + row, (micros - days_before_1970 * micros_per_day) & valid);
    const unsigned ended = bits_of(valid & (bits == whole_seconds_size * 8));
    any |= ended;
    if (ended == 0b1111) continue;
    unfinished.add(row, bits_of(valid) ^ ended);
    left.add(row, bits_of(~valid & (bits > 0)));
  }
  return any != 0 ? profile{profile::timestamp} : profile{};
}

}  // namespace streamload::detail::avx2

#endif
