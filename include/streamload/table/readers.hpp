#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include <streamload/table/exact_double.hpp>
#include <streamload/table/moment.hpp>
#include <streamload/table/number.hpp>
#include <streamload/table/profile.hpp>
#include <streamload/table/short_number.hpp>

// One reader for each type. `read` gives false if its type cannot hold the text's value exactly, and `seen`
// is the profile of all that it has read. An empty text is a NULL, which every reader accepts.

namespace streamload::detail {

inline std::optional<std::int64_t> to_bigint(const number& n) {
  using limits = std::numeric_limits<std::int64_t>;
  const auto value = to_scaled(n, 0);
  if (!value || *value < limits::min() || *value > limits::max()) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

/// `fits_double` says whether `to_exact_double` takes the number; it is asked only if that matters.
profile profile_of(const number& n, const auto& fits_double) {
  if (!n.is_plain()) return {profile::text};
  unsigned traits = n.is_integer ? profile::integer : profile::fraction;
  if (n.is_integer) {
    // Some larger integers are doubles too, but only by luck.
    if (n.count > 19 || n.digits > (1ULL << 53)) traits |= profile::beyond_double;
    if (n.count >= 19 && !to_bigint(n)) traits |= profile::beyond_bigint;
  } else {
    if (n.count > double_digits) traits |= profile::long_fraction;
    if (!fits_double()) traits |= profile::beyond_double;
  }
  return {static_cast<std::uint16_t>(traits),
          static_cast<std::uint8_t>(std::clamp<std::int64_t>(n.count == 0 ? 1 : n.count + n.power, 1, 255)),
          static_cast<std::uint8_t>(std::clamp<std::int64_t>(-n.power, 0, 255))};
}

inline profile profile_of(const number& n) {
  return profile_of(n, [&] { return to_exact_double(n).has_value(); });
}

/// The shapes of the short numbers read, one bit for each, which is quicker to keep than a profile.
class short_shapes {
 public:
  void add(const short_number& n) {
    whole_digits_ |= 1U << n.whole_digits;
    scales_ |= 1U << n.scale;
  }

  /// Integers beside fractions are not told, as they change nothing.
  [[nodiscard]] profile seen() const {
    if (whole_digits_ <= 1 && scales_ <= 1) return {};
    return {scales_ > 1 ? profile::fraction : profile::integer,
            static_cast<std::uint8_t>(std::bit_width(whole_digits_ | 2U) - 1),
            static_cast<std::uint8_t>(std::bit_width(scales_) - 1)};
  }

 private:
  unsigned whole_digits_ = 0;
  unsigned scales_ = 0;
};

/// A value and its profile, returned in registers so that a reader's state can stay in them too.
template <class T>
struct reading {
  T value{};
  profile seen{};
  bool fits = false;
};

struct bigint_reader {
  using value_type = std::int64_t;

  [[gnu::always_inline]] bool read(std::string_view text, value_type& value) {
    if (const short_number n = read_short_number<false>(text); n.valid) [[likely]] {
      shapes.add(n);
      value = n.negative ? -n.digits : n.digits;
      return true;
    }
    const reading<value_type> any = read_any(text);
    others |= any.seen;
    value = any.value;
    return any.fits;
  }

  [[gnu::noinline, gnu::flatten]] static reading<value_type> read_any(std::string_view text) {
    const auto n = read_number(text);
    const auto value = n ? to_bigint(*n) : std::nullopt;
    if (!value) return {.fits = text.empty()};
    return {*value, profile_of(*n, [] { return true; }), true};
  }

  [[nodiscard]] profile seen() const { return others | shapes.seen(); }

  short_shapes shapes{};
  profile others{};
};

struct double_reader {
  using value_type = double;

  [[gnu::always_inline]] bool read(std::string_view text, value_type& value) {
    static constexpr auto scales = powers_of<double, 16>(10);
    static constexpr std::array signs{1.0, -1.0};
    if (const short_number n = read_short_number<true>(text); n.valid) [[likely]] {
      shapes.add(n);
      // Both sides of the division are exact, so its result is correctly rounded.
      value = static_cast<double>(n.digits) / scales[n.scale] * signs[n.negative ? 1 : 0];
      return true;
    }
    const reading<value_type> any = read_any(text);
    others |= any.seen;
    value = any.value;
    return any.fits;
  }

  [[gnu::noinline]] static reading<value_type> read_any(std::string_view text) {
    const auto n = read_number(text);
    const auto value = n ? to_exact_double(*n) : std::nullopt;
    if (!value) return {.fits = text.empty()};
    return {*value, profile_of(*n, [] { return true; }), true};
  }

  [[nodiscard]] profile seen() const { return others | shapes.seen(); }

  short_shapes shapes{};
  profile others{};
};

/// For readers that keep their profile as it is.
struct profiled {
  [[nodiscard]] profile seen() const { return so_far; }
  profile so_far{};
};

struct decimal_reader : profiled {
  using value_type = int128;

  bool read(std::string_view text, value_type& value) {
    const auto n = read_number(text);
    const auto scaled = n ? to_scaled(*n, type.scale) : std::nullopt;
    value = scaled.value_or(0);
    if (!scaled) return text.empty();
    so_far |= profile_of(*n, [&] { return so_far.has(profile::beyond_double) || to_exact_double(*n); });
    return static_cast<uint128>(value < 0 ? -value : value) < powers_of_ten[type.precision];
  }

  data_type type;
};

struct boolean_reader : profiled {
  using value_type = std::uint8_t;

  bool read(std::string_view text, value_type& value) {
    // Reads on past a short text, and tells true from false without a branch.
    const std::uint64_t lower = load_unaligned<std::uint64_t>(text.data()) | 0x2020'2020'2020'2020;
    const bool is_true =
        (text.size() == 4) & (static_cast<std::uint32_t>(lower) == load_unaligned<std::uint32_t>("true"));
    const bool is_false = (text.size() == 5) & (lower << 24 == load_unaligned<std::uint64_t>("\0\0\0false"));
    value = is_true;
    if (is_true | is_false) {
      so_far.traits |= profile::boolean;
      return true;
    }
    if (text != "1" && text != "0") return text.empty();
    so_far |= {profile::integer, 1};
    value = text == "1";
    return true;
  }
};

struct date_reader : profiled {
  using value_type = std::int32_t;

  bool read(std::string_view text, value_type& value) {
    const auto days = text.size() == 10 ? read_date(text.data()) : std::nullopt;
    value = days.value_or(0);
    if (days) so_far.traits |= profile::date;
    return days || text.empty();
  }
};

struct time_reader : profiled {
  using value_type = std::int64_t;

  bool read(std::string_view text, value_type& value) {
    value = 0;
    if (text.empty()) return true;
    // `10:30` could as well be a score, or minutes and seconds.
    so_far.traits |= text.size() < 8 ? profile::text : profile::time;
    const auto time = take_time(text);
    value = time.value_or(0);
    return time && text.empty();
  }
};

/// Takes the kinds of moment that are among `accepted`.
struct moment_reader : profiled {
  using value_type = std::int64_t;

  [[gnu::always_inline]] bool read(std::string_view text, value_type& value) {
    const moment found = read_moment(text);
    value = found.micros;
    if ((found.kind & accepted) == 0) return text.empty();
    so_far.traits |= found.kind;
    return true;
  }

  unsigned accepted;
};

/// The profile of one text that is not empty.
inline profile profile_of(std::string_view text) {
  if (const auto n = read_number(text)) return profile_of(*n);
  std::uint8_t flag = 0;
  if (boolean_reader reader; reader.read(text, flag)) return reader.seen();
  std::int64_t micros = 0;
  if (time_reader reader; reader.read(text, micros)) return reader.seen();
  return {read_moment(text).kind};
}

}  // namespace streamload::detail
