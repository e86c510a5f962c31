#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <streamload/core/printable.hpp>
#include <streamload/table/readers.hpp>
#include <streamload/table/spelling.hpp>

namespace streamload::detail {

/// The profile of one text that is not empty, in the way of `how`.
inline profile profile_of(std::string_view text, const spelling& how) {
  struct any_reader : reader_base {
    using value_type = bool;
    bool read(std::string_view plain, bool& /*value*/) {
      seen |= profile_of(plain);
      return !seen.has(profile::text);
    }
  } reader;
  bool ignored = false;
  return read_spelled(reader, text, how, ignored) ? reader.seen : profile{profile::text};
}

/// Works out from one column's values how it spells them. The first that can be read only one way settles
/// it; if a later one disagrees, it does not fit, and the column is text.
class spelling_survey {
 public:
  enum class doubt : std::uint8_t { none, decimal_separator, date_format, short_year };

  /// `given` is what the options say, of which `point_is_given` tells whether the point is more than a
  /// default. Where decimal commas are `likely`, `1.234` may well be a thousand.
  spelling_survey(const spelling& given, bool point_is_given, bool commas_are_likely)
      : found_(given), point_is_given_(point_is_given), commas_are_likely_(commas_are_likely) {}

  void add(std::string_view text) {
    text = trimmed(text);
    // One day's export repeats one date throughout, and that tells nothing new.
    if (!last_unsettled_day_.empty() && day_of(text) == last_unsettled_day_) return;
    if (std::ranges::all_of(text.substr(text.starts_with('-') ? 1 : 0), is_digit)) return;
    if (read_moment(text).kind != profile::text) others_ = max_others;
    if (others_ != max_others && !add_number(text) && !add_date(text)) ++others_;
  }

  /// Whether more values can tell anything.
  [[nodiscard]] bool is_open() const { return !settled_ && others_ < max_others; }

  /// None if the column is text however it is read.
  [[nodiscard]] doubt remaining_doubt() const { return settled_ || others_ != 0 ? doubt::none : doubt_; }

  /// Tells the user of the remaining doubt.
  [[nodiscard]] std::string notice(std::string_view column) const {
    const char* const remedy = doubt_ == doubt::decimal_separator ? "decimal_separator says which"
                               : doubt_ == doubt::date_format     ? "date_format says which, as in %d/%m/%Y"
                                                                  : "date_format says which, as in %d/%m/%y";
    return fmt::format("{} can be read two ways, so column {} stays as it is written unless {}",
                       excerpt(example_), excerpt(column), remedy);
  }

  [[nodiscard]] const spelling& found() const { return found_; }

 private:
  // A few values of another kind may be only the bad rows of a column whose type is declared.
  static constexpr unsigned max_others = 4;

  bool add_number(std::string_view text) {
    const auto with_point = respell_number(text, {'.', true, true});
    const auto with_comma = respell_number(text, {',', true, true});
    if (!with_point && !with_comma) return false;
    if (with_point == with_comma) {
      // `12 000` is a number, but `600 123 456` may be a telephone's.
      found_.spaced |=
          with_point->size() < 9 && respell_number(text, {.spaced = true}) && !respell_number(text, {});
      return true;
    }
    if (with_point && with_comma && !point_is_given_) {
      if (commas_are_likely_ || *with_point != text) return note(doubt::decimal_separator, text);
      return settle_point('.', text);
    }
    // An address such as `192.168.100.200` is no reason to think of decimal commas.
    if (!with_point && text.find(',') == text.npos && !commas_are_likely_ && !point_is_given_) return false;
    return settle_point(point_is_given_ ? found_.point : with_point ? '.' : ',', text);
  }

  bool settle_point(char point, std::string_view text) {
    found_.point = point;
    found_.grouped = true;
    found_.spaced |= text.find(point) != text.npos;
    return settled_ = true;
  }

  bool add_date(std::string_view text) {
    if (found_.dates != date_order::evident || respell_moment(text, found_)) return false;
    const bool day_first = respell_moment(text, {.dates = date_order::dmy}).has_value();
    const bool month_first = respell_moment(text, {.dates = date_order::mdy}).has_value();
    if (day_first && month_first) return note(doubt::date_format, text);
    if (!day_first && !month_first) return has_short_year(text) && note(doubt::short_year, text);
    found_.dates = day_first ? date_order::dmy : date_order::mdy;
    return settled_ = true;
  }

  // With dots, it is as likely to be a version.
  static bool has_short_year(std::string_view text) {
    return text.find('.') == text.npos &&
           (respell_moment(text, {.dates = date_order::dmy, .short_years = true}) ||
            respell_moment(text, {.dates = date_order::mdy, .short_years = true}));
  }

  static std::string_view day_of(std::string_view text) { return text.substr(0, text.find(' ')); }

  bool note(doubt what, std::string_view text) {
    if (doubt_ == doubt::none) example_ = text;
    if (what != doubt::decimal_separator) last_unsettled_day_ = day_of(text);
    doubt_ = what;
    return true;
  }

  spelling found_;
  bool point_is_given_;
  bool commas_are_likely_;
  bool settled_ = false;
  unsigned others_ = 0;
  doubt doubt_ = doubt::none;
  std::string example_;
  std::string last_unsettled_day_;
};

}  // namespace streamload::detail
