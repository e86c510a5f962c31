#pragma once

#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <streamload/table/number.hpp>
#include <streamload/table/profile.hpp>

namespace streamload::detail {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::int64_t micros_per_second = 1'000'000;
inline constexpr std::int64_t micros_per_day = 86'400 * micros_per_second;

/// Eight bytes checked at once against a shape such as `00:00:00`, in which `0` stands for any digit.
class digit_word {
 public:
  [[gnu::always_inline]] digit_word(const char* text, std::string_view shape) {
    const auto pattern = load_unaligned<std::uint64_t>(shape.data());
    // Of the shapes' characters, only `0` has both bit 1 and bit 3 clear.
    const std::uint64_t separators = ((pattern >> 1) | (pattern >> 3)) & ones;
    const std::uint64_t values = load_unaligned<std::uint64_t>(text) ^ pattern;
    // The sum reaches a byte's top bit if a digit is over 9, or a separator over 0.
    valid_ = (((values + (127 - 9) * ones + 9 * separators) | values) & (128 * ones)) == 0;
    pairs_ = values * 10 + (values >> 8);
  }

  [[nodiscard]] bool valid() const { return valid_; }

  /// The two digits that start at `offset`.
  [[nodiscard]] unsigned pair(unsigned offset) const { return (pairs_ >> (8 * offset)) & 0xFF; }

 private:
  static constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  std::uint64_t pairs_;
  bool valid_;
};

/// The days since 1970 of the ten bytes `YYYY-MM-DD`.
[[gnu::always_inline]] inline std::optional<std::int32_t> read_date(const char* text) {
  const digit_word front(text, "0000-00-");
  const digit_word back(text + 2, "00-00-00");
  const auto year = static_cast<int>(front.pair(0) * 100 + front.pair(2));
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(back.pair(3)),
                                         std::chrono::day(back.pair(6))};
  if (!front.valid() || !back.valid() || year == 0 || !date.ok()) return std::nullopt;
  return static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
}

/// Takes two digits that are below `limit`.
inline std::optional<std::int64_t> take_two_digits(std::string_view& rest, int limit) {
  if (rest.size() < 2 || !is_digit(rest[0]) || !is_digit(rest[1])) return std::nullopt;
  const int value = (rest[0] - '0') * 10 + (rest[1] - '0');
  rest.remove_prefix(2);
  return value < limit ? std::optional(value) : std::nullopt;
}

/// Takes the digits after a second's point, as microseconds. Further places must be zero.
inline std::optional<std::int64_t> take_micros(std::string_view& rest) {
  std::uint64_t value = 0;
  const std::size_t places = take_digits(rest, value).size();
  if (places == 0 || places > 18) return std::nullopt;
  const auto factor = static_cast<std::uint64_t>(powers_of_ten[places > 6 ? places - 6 : 6 - places]);
  if (places > 6 && value % factor != 0) return std::nullopt;
  return places > 6 ? value / factor : value * factor;
}

/// Takes `HH:MM[:SS[.ffffff]]`, as microseconds.
[[gnu::always_inline]] inline std::optional<std::int64_t> take_time(std::string_view& rest) {
  if (rest.size() < 8 || rest[5] != ':') {
    const auto hour = take_two_digits(rest, 24);
    const auto minute = hour && take(rest, ':') ? take_two_digits(rest, 60) : std::nullopt;
    return minute ? std::optional((*hour * 60 + *minute) * 60 * micros_per_second) : std::nullopt;
  }
  const digit_word time(rest.data(), "00:00:00");
  if (!time.valid() || time.pair(0) > 23 || time.pair(3) > 59 || time.pair(6) > 59) return std::nullopt;
  const std::int64_t whole = ((time.pair(0) * 60 + time.pair(3)) * 60 + time.pair(6)) * micros_per_second;
  rest.remove_prefix(8);
  if (!rest.starts_with('.')) return whole;
  rest.remove_prefix(1);
  const auto part = take_micros(rest);
  return part ? std::optional(whole + *part) : std::nullopt;
}

/// The microseconds ahead of UTC of `Z`, `UTC` or `+HH[[:]MM]`.
inline std::optional<std::int64_t> read_zone(std::string_view rest) {
  take(rest, ' ');
  if (rest == "Z" || rest == "UTC") return 0;
  const bool behind = take(rest, '-');
  const auto hours = behind || take(rest, '+') ? take_two_digits(rest, 24) : std::nullopt;
  const bool has_minutes = take(rest, ':') || !rest.empty();
  const auto minutes = has_minutes ? take_two_digits(rest, 60) : 0;
  if (!hours || !minutes || !rest.empty()) return std::nullopt;
  return (*hours * 60 + *minutes) * (behind ? -60 : 60) * micros_per_second;
}

struct moment {
  std::int64_t micros = 0;
  profile::trait kind = profile::text;  ///< `date`, `timestamp` or `timestamptz`; `text` if it is none.
};

/// Reads an ISO 8601 date, with or without a time and a zone.
[[gnu::always_inline]] inline moment read_moment(std::string_view text) {
  const auto days = text.size() >= 10 ? read_date(text.data()) : std::nullopt;
  if (!days) return {};
  if (text.size() == 10) return {*days * micros_per_day, profile::date};
  if (text[10] != ' ' && text[10] != 'T') return {};
  text.remove_prefix(11);
  const auto time = take_time(text);
  if (!time) return {};
  const std::int64_t local = *days * micros_per_day + *time;
  if (text.empty()) return {local, profile::timestamp};
  const auto zone = read_zone(text);
  return zone ? moment{local - *zone, profile::timestamptz} : moment{};
}

}  // namespace streamload::detail
