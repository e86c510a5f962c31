#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <streamload/core/ascii.hpp>
#include <streamload/format/csv/options.hpp>
#include <streamload/format/csv/segment.hpp>

namespace streamload::detail {

/// A sample as one dialect reads it.
struct csv_reading {
  static constexpr std::size_t rows_to_judge = 200;

  csv_dialect dialect;
  csv_segment rows;
  std::size_t width = 1;     ///< The commonest that is over one.
  std::size_t agreeing = 0;  ///< How many rows have it; none if the dialect is not plausible.

  /// `sample` starts with a line break.
  csv_reading(std::string_view sample, csv_dialect candidate)
      : dialect(candidate), rows(csv_segment::of(sample, candidate)) {
    std::map<std::size_t, std::size_t> counts;
    std::size_t judged = 0;
    std::size_t first_width = 0;
    for (std::size_t i = 0; i < std::min(rows.rows(), rows_to_judge); ++i) {
      if (rows.is_blank(i) ||
          (rows.row_text(i).starts_with('#') && rows.width(i) != rows.width(rows.rows() - 1)))
        continue;
      if (judged++ == 0) first_width = rows.width(i);
      if (rows.width(i) > 1) ++counts[rows.width(i)];
    }
    for (const auto& [each, count] : counts) {
      if (count > agreeing || (count == agreeing && width != first_width)) width = each, agreeing = count;
    }
    // A delimiter that the first row lacks takes more than a stray appearance.
    if (first_width == 1 && (agreeing < 2 || 2 * agreeing < judged)) width = 1, agreeing = 0;
  }

  [[nodiscard]] bool has_bad_quotes() const { return rows.index.text_after_quote.has_value(); }
};

inline bool has_only_decimal_commas(std::string_view sample) {
  for (std::size_t at = sample.find(','); at != sample.npos; at = sample.find(',', at + 1)) {
    if (!is_digit(sample[at - 1]) || (at + 1 < sample.size() && !is_digit(sample[at + 1]))) return false;
  }
  return true;
}

inline bool quotes_every_heading(const csv_reading& reading) {
  for (std::size_t c = 0; reading.rows.rows() != 0 && c < reading.rows.width(0); ++c) {
    if (!reading.rows.field(0, c).starts_with(reading.dialect.quote)) return false;
  }
  return reading.rows.rows() != 0;
}

/// Whether a space comes before every unquoted field but the first, in the rows that are as wide as most.
inline bool is_padded_throughout(const csv_reading& reading) {
  const csv_segment& rows = reading.rows;
  for (std::size_t i = 0; i < std::min(rows.rows(), csv_reading::rows_to_judge); ++i) {
    if (rows.width(i) != reading.width || rows.is_blank(i)) continue;
    for (std::size_t c = 1; c < reading.width; ++c) {
      const std::string_view field = rows.field(i, c);
      const bool is_bare = !field.empty() && field.front() != reading.dialect.quote;
      if (is_bare && rows.text.data()[rows.offset_of(field) - 1] != ' ') return false;
    }
  }
  return reading.agreeing > 1;
}

/// The best reading with one delimiter. Any quoting but the usual must earn its place.
inline csv_reading sniff_quoting(std::string_view sample, char delimiter, const csv& given,
                                 bool padded = false) {
  const char usual_quote = given.quote.value_or('"');
  // A quote as the escape only means that quotes are doubled.
  const char given_escape = given.escape == usual_quote ? '\0' : given.escape.value_or('\0');
  csv_reading best(sample, {delimiter, usual_quote, given_escape, given.instructions, padded});
  const auto variant = [&](char quote, char escape) {
    return csv_reading(sample, {delimiter, quote, escape, given.instructions, padded});
  };
  if (!given.escape && best.rows.index.has_quotes &&
      sample.find(std::string{'\\', best.dialect.quote}) != sample.npos) {
    csv_reading escaped = variant(best.dialect.quote, '\\');
    if (!escaped.has_bad_quotes() && (best.has_bad_quotes() || escaped.agreeing > best.agreeing))
      best = std::move(escaped);
  }
  if (given.quote) return best;
  if (!best.rows.index.has_quotes &&
      (sample.find(std::string{delimiter, '\''}) != sample.npos || sample.starts_with("\n'"))) {
    csv_reading single = variant('\'', best.dialect.escape);
    if (!single.has_bad_quotes() && (single.agreeing > best.agreeing || quotes_every_heading(single)))
      return single;
  }
  // Most writers of tab-separated text quote nothing.
  if (delimiter == '\t' && best.has_bad_quotes()) return variant('\0', '\0');
  return best;
}

/// Likewise, but it also tries a space after the delimiter, as in `1, "Smith, John"`.
inline csv_reading sniff_padding(std::string_view sample, char delimiter, const csv& given) {
  csv_reading plain = sniff_quoting(sample, delimiter, given);
  const std::size_t first = sample.find(delimiter);
  if (delimiter == '\t' || first == sample.npos || !sample.substr(first + 1).starts_with(' ')) return plain;
  csv_reading padded = sniff_quoting(sample, delimiter, given, true);
  const bool is_better =
      is_padded_throughout(padded) && !padded.has_bad_quotes() && padded.agreeing >= plain.agreeing;
  return is_better ? std::move(padded) : std::move(plain);
}

/// The dialect under which most rows of the sample have the same number of fields.
inline csv_reading sniff_dialect(std::string_view sample, const csv& given) {
  if (given.delimiter) return sniff_quoting(sample, *given.delimiter, given);
  csv_reading best = sniff_padding(sample, ',', given);
  const auto merit = [&](const csv_reading& reading) {
    const bool is_doubtful = reading.dialect.delimiter == ',' && has_only_decimal_commas(sample);
    return std::tuple(reading.agreeing * (reading.has_bad_quotes() ? 1 : 2), !is_doubtful,
                      reading.dialect.delimiter == '\t', reading.width);
  };
  for (const char delimiter : {'\t', ';', '|', '\x01'}) {  // The last is Hive's.
    if (sample.find(delimiter) == sample.npos) continue;
    csv_reading other = sniff_padding(sample, delimiter, given);
    if (other.agreeing != 0 && merit(other) > merit(best)) best = std::move(other);
  }
  return best;
}

}  // namespace streamload::detail
