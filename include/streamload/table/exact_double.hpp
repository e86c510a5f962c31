#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <fast_float/fast_float.h>

#include <streamload/table/number.hpp>

namespace streamload::detail {

/// Any number of up to this many digits survives a trip through a normal double.
inline constexpr int double_digits = 15;

[[gnu::noinline]] inline double nearest_double(std::string_view text) {
  double value = 0;
  take(text, '+');
  fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

inline double nearest_double(const number& n) {
  double value = 0;
  if (n.count <= 19) {
    const auto rounded = fast_float::compute_float<fast_float::binary_format<double>>(n.power, n.digits);
    if (rounded.power2 >= 0) {
      fast_float::to_float(n.negative, rounded, value);
      return value;
    }
  }
  return nearest_double(n.text);
}

/// A quick proof that the normal `value` is less than half a unit of `n`'s last digit away from it.
inline bool is_plainly_within_half_a_digit(double value, const number& n) {
  static constexpr auto powers_of_five = powers_of<std::uint64_t, 28>(5);
  if (n.count > 19 || n.power > 0 || -n.power >= std::ssize(powers_of_five)) return false;
  // value * 10^k = mantissa * 5^k / 2^shift, which must round to the digits.
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t mantissa = (bits & ((1ULL << 52) - 1)) | (1ULL << 52);
  const std::int64_t shift = 1075 - static_cast<std::int64_t>((bits >> 52) & 0x7FF) + n.power;
  if (shift < 1 || shift > 126) return false;
  const uint128 actual = uint128{mantissa} * powers_of_five[static_cast<std::size_t>(-n.power)];
  const uint128 written = uint128{n.digits} << shift;
  return std::max(actual, written) - std::min(actual, written) < uint128{1} << (shift - 1);
}

/// Whether `value` prints as the digits of `n`: to their count, or in its shortest form.
[[gnu::noinline]] inline bool prints_as(double value, const number& n) {
  std::array<char, 128> space{};
  if (n.count > 100) return false;
  const std::string all = std::string(n.whole).append(n.fraction);
  const auto agrees = [&](auto... precision) {
    const auto printed = std::to_chars(space.begin(), space.end(), std::abs(value),
                                       std::chars_format::scientific, precision...);
    const auto back = read_number({space.data(), printed.ptr});
    return back && back->count == n.count && back->power == n.power &&
           all.ends_with(std::string(back->whole).append(back->fraction));
  };
  return agrees(static_cast<int>(n.count - 1)) || agrees();
}

/// The double that reads back as `n`, to `n`'s own count of digits, if there is one.
inline std::optional<double> to_exact_double(const number& n) {
  const double value = nearest_double(n);
  if (n.count == 0) return value;
  if (std::isnormal(value) && (n.count <= double_digits || is_plainly_within_half_a_digit(value, n)))
    return value;
  return prints_as(value, n) ? std::optional(value) : std::nullopt;
}

}  // namespace streamload::detail
