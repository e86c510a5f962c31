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
    if (!table) return first;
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

  void survey_spellings(const csv_reading& sample, std::size_t first, bool is_whole) {
    const csv_segment& rows = sample.rows;
    const std::size_t width = rows.width(first);
    std::vector<std::size_t> unsettled;
    for (std::size_t c = 0; c < width; ++c) {
      spelling_survey survey(given_spelling_, point_is_given_, sample.dialect.delimiter == ';');
      for (std::size_t i = first + (layout_.header ? 1 : 0); i < rows.rows() && survey.is_open(); ++i) {
        std::string_view text = rows.width(i) == width ? rows.field(i, c) : "";
        if (std::ranges::find(given_.null_value, text) != given_.null_value.end()) continue;
        if (text.size() >= 2 && text.front() == sample.dialect.quote) text = text.substr(1, text.size() - 2);
        survey.add(text);
      }
      layout_.styles.push_back(
          {survey.found(), survey.remaining_doubt() == spelling_survey::doubt::decimal_separator});
      if (survey.remaining_doubt() != spelling_survey::doubt::none) {
        layout_.wants_more |= !is_whole;
        note_doubt(survey, layout_.header ? field_value(rows.field(first, c), sample.dialect)
                                          : fmt::format("column_{}", c + 1));
      } else if (survey.is_open()) {
        unsettled.push_back(c);
      }
    }
    // Whole numbers so far may have fractions later, and those will be spelled as their neighbours' are.
    const auto has_commas = [](const csv_column_style& style) { return style.spelled.point == ','; };
    if (std::ranges::none_of(layout_.styles, has_commas)) return;
    for (const std::size_t c : unsettled) layout_.styles[c].spelled.point = ',';
    if (sample.dialect.delimiter == ',' && !point_is_given_) {
      layout_.notices.emplace_back(
          "read decimal commas; decimal_separator=. or columns keeps such values as text");
    }
  }

  void note_doubt(const spelling_survey& survey, const std::string& heading) {
    const bool is_date = survey.remaining_doubt() == spelling_survey::doubt::date_format;
    layout_.notices.push_back(
        fmt::format("{} can be read two ways, so column {} stays as it is written unless {}",
                    excerpt(survey.example()), excerpt(heading),
                    is_date ? "date_format says which, as in %d/%m/%Y" : "decimal_separator says which"));
  }

  csv given_;
  spelling given_spelling_;
  bool point_is_given_;
  csv_layout layout_;
};

}  // namespace streamload::detail
