#pragma once

#include <algorithm>
#include <cstdint>

#include <streamload/table/type.hpp>

namespace streamload {

/// What a set of values is like: just enough to choose their type.
///
/// Profiles combine with `|`, for which order and grouping make no difference. That is why a column's type
/// does not depend on threads, block sizes or which object came first.
struct profile {
  enum trait : std::uint16_t {
    empty_text = 1 << 0,  ///< `""`, which is NULL in any column but a text.
    boolean = 1 << 1,
    integer = 1 << 2,        ///< A number in the plain spelling of a whole one.
    fraction = 1 << 3,       ///< Any other number.
    beyond_bigint = 1 << 4,  ///< An integer that is.
    beyond_double = 1 << 5,  ///< A number that a double would change.
    long_fraction = 1 << 6,  ///< Over 15 digits, which a double's shortest spelling need not bring back.
    date = 1 << 7,
    time = 1 << 8,
    timestamp = 1 << 9,
    timestamptz = 1 << 10,
    text = 1 << 11,
  };

  std::uint16_t traits = 0;
  std::uint8_t whole_digits = 0;  ///< The most digits that a number has before its point,
  std::uint8_t scale = 0;         ///< and after it.

  [[nodiscard]] constexpr bool has(unsigned any_of) const { return (traits & any_of) != 0; }
  [[nodiscard]] constexpr bool has_only(unsigned among) const {
    return (traits & ~(among | empty_text)) == 0;
  }

  /// Whether there is nothing but NULLs and empty texts.
  [[nodiscard]] constexpr bool is_blank() const { return has_only(0); }

  constexpr profile& operator|=(const profile& other) {
    traits |= other.traits;
    whole_digits = std::max(whole_digits, other.whole_digits);
    scale = std::max(scale, other.scale);
    return *this;
  }
  friend constexpr profile operator|(profile a, const profile& b) { return a |= b; }
  bool operator==(const profile&) const = default;
};

/// The widening rule: the narrowest type that holds every value of `seen` unchanged.
constexpr data_type type_for(const profile& seen) {
  using p = profile;
  if (seen.is_blank()) return {seen.has(p::empty_text) ? type_id::text : type_id::null};
  if (seen.has_only(p::boolean)) return {type_id::boolean};
  if (seen.has_only(p::date)) return {type_id::date};
  if (seen.has_only(p::date | p::timestamp)) return {type_id::timestamp};
  if (seen.has_only(p::timestamptz)) return {type_id::timestamptz};
  if (seen.has_only(p::time)) return {type_id::time};
  if (seen.has_only(p::integer | p::beyond_double)) return {type_id::bigint};
  if (seen.has_only(p::integer | p::fraction | p::long_fraction)) return {type_id::float64};
  const bool numbers = !seen.has(p::boolean | p::date | p::time | p::timestamp | p::timestamptz | p::text);
  if (numbers && seen.whole_digits + seen.scale <= max_decimal_digits) {
    return {type_id::decimal, max_decimal_digits, seen.scale};
  }
  return {type_id::text};
}

/// Whether values with the profile `seen`, held as a `held`, still tell all that reading them as a `wanted`
/// would have. They do not if it takes the text, as for a `1.50` that is held as a double.
constexpr bool can_convert(const profile& seen, data_type held, data_type wanted) {
  if (held == wanted || held.id == type_id::text || seen.is_blank()) return true;
  if (wanted.id == type_id::text) {
    const bool has_one_spelling = held.id == type_id::bigint || held.id == type_id::date;
    return has_one_spelling && !seen.has(profile::empty_text);
  }
  return held.id != type_id::float64 || !seen.has(profile::long_fraction);
}

}  // namespace streamload
