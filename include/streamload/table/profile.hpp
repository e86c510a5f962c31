#pragma once

#include <algorithm>
#include <cstdint>

#include <streamload/table/type.hpp>

namespace streamload {

/// What a set of values is like: just enough to choose their type.
///
/// Profiles combine with `|`, for which order and grouping make no difference. That is why a column's type
/// does not depend on threads, block sizes or which object came first.
struct alignas(8) profile {
  enum trait : std::uint32_t {
    boolean = 1 << 0,
    integer = 1 << 1,        ///< A number in the plain spelling of a whole one.
    fraction = 1 << 2,       ///< Any other number.
    beyond_bigint = 1 << 3,  ///< An integer that is.
    beyond_double = 1 << 4,  ///< A number that a double would change.
    long_fraction = 1 << 5,  ///< Over 15 digits, which a double's shortest spelling need not bring back.
    decimal = 1 << 6,        ///< A number that its source calls a decimal.
    date = 1 << 7,
    time = 1 << 8,
    timestamp = 1 << 9,
    timestamptz = 1 << 10,
    text = 1 << 11,
    nested = 1 << 12,
    binary = 1 << 13,

    // These say nothing about the kind of value.
    empty_text = 1 << 14,  ///< `""`, which is NULL in any column but a text.
    respelled = 1 << 15,   ///< Not in the one spelling of its type, as in `1,200` or `31/01/2024`.
    untyped = 1 << 16,     ///< Not all from sources that give them one and the same type.

    numbers = integer | fraction | beyond_bigint | beyond_double | long_fraction | decimal,
    moments = date | time | timestamp | timestamptz,
  };

  std::uint32_t traits = 0;
  std::uint16_t whole_digits = 0;  ///< The most digits that a number has before its point,
  std::uint16_t scale = 0;         ///< and after it.

  [[nodiscard]] constexpr bool has(unsigned any_of) const { return (traits & any_of) != 0; }
  [[nodiscard]] constexpr bool has_only(unsigned among) const {
    return !has(~(among | empty_text | respelled | untyped));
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
inline data_type type_for(const profile& seen) {
  using p = profile;
  if (seen.is_blank()) return {seen.has(p::empty_text) ? type_id::text : type_id::null};
  if (seen.has(p::binary)) return {type_id::binary};
  if (seen.has_only(p::boolean)) return {type_id::boolean};
  if (seen.has_only(p::date)) return {type_id::date};
  if (seen.has_only(p::date | p::timestamp)) return {type_id::timestamp};
  if (seen.has_only(p::timestamptz)) return {type_id::timestamptz};
  if (seen.has_only(p::time)) return {type_id::time};
  if (seen.has_only(p::nested)) return {type_id::json};
  if (seen.has_only(p::integer | p::beyond_double)) return {type_id::bigint};
  if (!seen.has_only(p::numbers)) return {type_id::text};
  const bool fits_double = !seen.has(p::beyond_double);
  const bool fits_decimal = seen.whole_digits + seen.scale <= max_decimal_digits;
  if (fits_decimal && (!fits_double || seen.has(p::decimal))) {
    return {type_id::decimal, max_decimal_digits, static_cast<std::uint8_t>(seen.scale)};
  }
  return {fits_double ? type_id::float64 : type_id::text};
}

/// Whether values with the profile `seen`, held as a `held`, still tell all that reading them as a `wanted`
/// would have. They do not if it takes the text, as for a `1.50` that is held as a double.
inline bool can_convert(const profile& seen, const data_type& held, const data_type& wanted) {
  if (held == wanted || held.id == type_id::null) return true;
  if (wanted.id == type_id::binary || held.is_nested()) return false;
  if (held.has_views() || seen.is_blank()) return true;
  if (wanted.id == type_id::text) {
    const bool has_one_spelling = held.id == type_id::bigint || held.id == type_id::date;
    return has_one_spelling && !seen.has(profile::empty_text | profile::respelled);
  }
  return held.id != type_id::float64 ||
         (!seen.has(profile::long_fraction) && held.narrow == narrow_type::none);
}

}  // namespace streamload
