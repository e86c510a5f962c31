#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <streamload/format/csv/layout.hpp>
#include <streamload/format/csv/options.hpp>
#include <streamload/format/csv/sniff_dialect.hpp>
#include <streamload/format/csv/sniff_header.hpp>
#include <streamload/table/spelling_survey.hpp>

namespace streamload::detail {

/// Works out an object's layout from its first bytes, without I/O. Nothing that it decides can lose a value:
/// it names what it passes over, and a wrong guess ends in text or in a bad row.
class csv_sniffer {
 public:
  /// `given_spelling` and `point_is_given` are as for `spelling_survey`.
  csv_sniffer(csv given, spelling given_spelling, bool point_is_given)
      : given_(std::move(given)), given_spelling_(given_spelling), point_is_given_(point_is_given) {}

  /// `is_whole` says that nothing follows `start`.
  [[nodiscard]] csv_layout sniff(std::string_view start, bool is_whole) && {
    skip_lines(start, given_.skip_rows.value_or(0));
    if (layout_.skipped_lines < given_.skip_rows && !is_whole) layout_.wants_more = true;
    read_separator_line(start);

    const std::string text = fmt::format("\n{}{}", start, is_whole ? "\n" : "");
    const csv_reading sample = sniff_dialect(text, given_);
    layout_.dialect = sample.dialect;
    if (sample.dialect.padded)
      layout_.notices.emplace_back("left out the space after each delimiter; setting delimiter keeps it");
    if (!is_whole && sample.rows.rows() < 8) layout_.wants_more = true;

    const csv_header_sniffer headers(sample);
    std::size_t first = given_.skip_rows ? headers.next_row(0) : skip_titles(sample, headers);
    while (first < sample.rows.rows() && given_.comment &&
           sample.rows.row_text(first).starts_with(*given_.comment)) {
      first = headers.next_row(first + 1);
    }
    layout_.header = given_.header.value_or(true);
    if (first < sample.rows.rows() && sample.rows.width(first) <= max_columns) {
      if (!given_.header) judge_header(headers.judge(first));
      if (layout_.header && differs_by_last_delimiter(sample.rows, first)) {
        layout_.width_before_last_delimiter =
            std::min(sample.rows.width(first), sample.rows.width(headers.next_row(first + 1)));
        layout_.notices.emplace_back(
            "passed over a delimiter that ends the header or the rows, but not both");
      }
      survey_spellings(sample, first, is_whole);
    }
    return std::move(layout_);
  }

 private:
  void skip_lines(std::string_view& start, std::uint64_t count) {
    for (; count != 0 && !start.empty(); --count) {
      const std::size_t end = std::min(start.find_first_of("\r\n"), start.size() - 1);
      const std::size_t size = end + (start.substr(end).starts_with("\r\n") ? 2 : 1);
      start.remove_prefix(size);
      layout_.skipped_bytes += size;
      ++layout_.skipped_lines;
    }
  }

  // Excel's way to name the delimiter: a first line of `sep=;`.
  void read_separator_line(std::string_view& start) {
    if (start.size() < 6 || !equal_ignoring_case(start.substr(0, 4), "sep=") || !is_line_break(start[5]) ||
        std::string_view(",;|\t:").find(start[4]) == std::string_view::npos) {
      return;
    }
    given_.delimiter = given_.delimiter.value_or(start[4]);
    skip_lines(start, 1);
  }

  // Gives the position of the table's first row.
  std::size_t skip_titles(const csv_reading& sample, const csv_header_sniffer& headers) {
    const std::size_t first = headers.next_row(0);
    const auto table = headers.row_after_titles();
    if (!table || differs_by_last_delimiter(sample.rows, first)) return first;
    const std::string_view row = sample.rows.row_text(*table);
    const std::uint64_t lines = layout_.skipped_lines + sample.rows.line_of(row) - 1;
    if (!headers.are_titles_evident(*table)) {
      layout_.ragged_advice = fmt::format(
          "; if the file starts with a title, set skip_rows={}, and otherwise see delimiter", lines);
      return first;
    }
    layout_.notices.push_back(fmt::format("passed over {} before the table, from {}; skip_rows sets how many",
                                          lines == 1 ? "1 line" : fmt::format("{} lines", lines),
                                          excerpt(sample.rows.row_text(first), 60)));
    layout_.has_comments = sample.rows.row_text(first).starts_with('#');
    layout_.skipped_bytes += sample.rows.offset_of(row) - 1;
    layout_.skipped_lines = lines;
    return *table;
  }

  void judge_header(csv_header_sniffer::verdict found) {
    using enum csv_header_sniffer::verdict;
    layout_.header = found != data;
    if (found == cannot_tell)
      layout_.notices.emplace_back(
          "took the first row for a header, though types cannot tell; header=false loads it");
    if (found == data)
      layout_.notices.emplace_back(
          "took the first row for data, as it looks like the others; header=true makes it the names");
  }

  // Whether every row differs from the header just so: one of the two ends in a delimiter.
  [[nodiscard]] bool differs_by_last_delimiter(const csv_segment& rows, std::size_t header) const {
    if (given_.delimiter) return false;  // One that is given is taken literally.
    bool has_rows = false;
    for (std::size_t i = header + 1; i < std::min(rows.rows(), header + csv_reading::rows_to_judge); ++i) {
      if (rows.is_blank(i)) continue;
      if (rows.width(i) == rows.width(header) || !rows.are_alike(i, header)) return false;
      has_rows = true;
    }
    return has_rows;
  }

  [[nodiscard]] std::vector<spelling_survey> survey_columns(const csv_reading& sample, std::size_t first,
                                                            bool commas_are_likely) const {
    const csv_segment& rows = sample.rows;
    std::vector<spelling_survey> surveys(rows.width(first),
                                         {given_spelling_, point_is_given_, commas_are_likely});
    for (std::size_t c = 0; c < surveys.size(); ++c) {
      for (std::size_t i = first + (layout_.header ? 1 : 0); i < rows.rows() && surveys[c].is_open(); ++i) {
        std::string_view text = c < rows.width(i) && rows.are_alike(i, first) ? rows.field(i, c) : "";
        if (std::ranges::find(given_.null_value, text) != given_.null_value.end()) continue;
        if (text.size() >= 2 && text.front() == sample.dialect.quote) text = text.substr(1, text.size() - 2);
        surveys[c].add(text);
      }
    }
    return surveys;
  }

  void survey_spellings(const csv_reading& sample, std::size_t first, bool is_whole) {
    using enum spelling_survey::doubt;
    const bool has_semicolons = sample.dialect.delimiter == ';';
    std::vector<spelling_survey> surveys = survey_columns(sample, first, has_semicolons);
    const bool has_commas =
        std::ranges::any_of(surveys, [](const auto& each) { return each.found().point == ','; });
    // Beside a `2,5`, a `1.500` is no longer plainly one and a half.
    if (has_commas && !has_semicolons) surveys = survey_columns(sample, first, true);

    for (std::size_t c = 0; c < surveys.size(); ++c) {
      const spelling_survey::doubt doubt = surveys[c].remaining_doubt();
      layout_.styles.push_back({surveys[c].found(), doubt == decimal_separator});
      if (doubt != none) {
        layout_.wants_more |= !is_whole && doubt != short_year;
        layout_.notices.push_back(
            surveys[c].notice(layout_.header ? field_value(sample.rows.field(first, c), sample.dialect)
                                             : fmt::format("column_{}", c + 1)));
      } else if (has_commas && surveys[c].is_open()) {
        // Whole numbers so far may have fractions later, and those will be spelled as their neighbours' are.
        layout_.styles.back().spelled.point = ',';
      }
    }
    if (has_commas && sample.dialect.delimiter == ',' && !point_is_given_) {
      layout_.notices.emplace_back(
          "read decimal commas; decimal_separator=. or columns keeps such values as text");
    }
  }

  csv given_;
  spelling given_spelling_;
  bool point_is_given_;
  csv_layout layout_;
};

}  // namespace streamload::detail
