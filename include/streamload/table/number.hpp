#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

#include <fast_float/fast_float.h>

#include <streamload/core/ascii.hpp>
#include <streamload/table/type.hpp>

namespace streamload::detail {

template <class T, std::size_t Count>
constexpr std::array<T, Count> powers_of(T base) {
  std::array<T, Count> powers{1};
  for (std::size_t i = 1; i < Count; ++i) powers[i] = powers[i - 1] * base;
  return powers;
}

inline constexpr auto powers_of_ten = powers_of<uint128, max_decimal_digits + 1>(10);

static_assert(std::endian::native == std::endian::little);

template <class Word>
Word load_unaligned(const void* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

/// A number as it was written: `[sign] whole [. fraction] [e exponent]`.
struct number {
  std::string_view text;
  std::string_view whole{};
  std::string_view fraction{};
  std::int64_t power = 0;    ///< The value is all its digits times ten to this.
  std::int64_t count = 0;    ///< Of digits, from the first that is not zero.
  std::uint64_t digits = 0;  ///< All of them, if `count` is at most 19.
  bool negative = false;
  bool is_integer = false;  ///< No point, no exponent, and not `-0`.

  /// `007` and `+4420` may be codes or phone numbers, so they are numbers only where that is declared.
  [[nodiscard]] bool is_plain() const {
    return text.front() != '+' && (whole.size() < 2 || whole.front() != '0');
  }
};

/// Takes the digits at the front of `rest`, and appends them to `value`.
inline std::string_view take_digits(std::string_view& rest, std::uint64_t& value) {
  std::size_t size = 0;
  for (; size + 8 <= rest.size(); size += 8) {
    const auto word = load_unaligned<std::uint64_t>(rest.data() + size);
    if (!fast_float::is_made_of_eight_digits_fast(word)) break;
    value = value * 100'000'000 + fast_float::parse_eight_digits_unrolled(word);
  }
  for (; size < rest.size() && is_digit(rest[size]); ++size)
    value = value * 10 + static_cast<unsigned>(rest[size] - '0');
  const std::string_view digits(rest.data(), size);
  rest.remove_prefix(size);
  return digits;
}

/// Takes `c` off the front of `rest`, if it is there.
constexpr bool take(std::string_view& rest, char c) {
  const bool found = rest.starts_with(c);
  rest.remove_prefix(found ? 1 : 0);
  return found;
}

/// Fills in a `number` that has only its text. False if that is no number.
inline bool read_parts(number& n) {
  std::string_view text = n.text;
  n.negative = take(text, '-');
  if (!n.negative) take(text, '+');
  n.whole = take_digits(text, n.digits);
  n.is_integer = text.empty();
  if (take(text, '.')) n.fraction = take_digits(text, n.digits);
  if (n.whole.empty() && n.fraction.empty()) return false;
  n.power = -std::ssize(n.fraction);
  if (take(text, 'e') || take(text, 'E')) {
    const bool down = take(text, '-');
    if (!down) take(text, '+');
    std::uint64_t exponent = 0;
    const std::size_t size = take_digits(text, exponent).size();
    if (size == 0 || size > 4) return false;
    n.power += static_cast<std::int64_t>(exponent) * (down ? -1 : 1);
  }
  if (!text.empty()) return false;

  const auto significant = [](std::string_view part) {
    return part.end() - std::ranges::find_if(part, [](char c) { return c != '0'; });
  };
  n.count = significant(n.whole);
  n.count += n.count == 0 ? significant(n.fraction) : std::ssize(n.fraction);
  if (n.negative && n.count == 0) n.is_integer = false;
  return true;
}

inline std::optional<number> read_number(std::string_view text) {
  std::optional<number> n(std::in_place);  // Copying it in afterwards would take longer than reading it.
  n->text = text;
  if (!read_parts(*n)) n.reset();
  return n;
}

/// The number in units of 10^-`scale`, if that takes no rounding and at most 38 digits.
inline std::optional<int128> to_scaled(const number& n, int scale) {
  if (n.count == 0) return 0;
  const std::int64_t shift = n.power + scale;
  if (n.count + shift > max_decimal_digits) return std::nullopt;
  uint128 value = n.digits;
  if (n.count > 19 || shift < 0) {
    value = 0;
    std::int64_t to_keep = std::ssize(n.whole) + std::ssize(n.fraction) + std::min<std::int64_t>(shift, 0);
    for (const std::string_view part : {n.whole, n.fraction}) {
      for (const char c : part) {
        if (to_keep-- > 0) {
          value = value * 10 + static_cast<unsigned>(c - '0');
        } else if (c != '0') {
          return std::nullopt;
        }
      }
    }
  }
  const auto scaled =
      static_cast<int128>(value * powers_of_ten[static_cast<std::size_t>(std::max<std::int64_t>(shift, 0))]);
  return n.negative ? -scaled : scaled;
}

}  // namespace streamload::detail
