#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <streamload/format/csv/sniff_dialect.hpp>
#include <streamload/table/spelling_survey.hpp>

namespace streamload::detail {

/// Tells titles from a header, and a header from data, by what the values look like.
class csv_header_sniffer {
 public:
  enum class verdict : std::uint8_t { header, data, cannot_tell };

  explicit csv_header_sniffer(const csv_reading& sample) : sample_(&sample), rows_(&sample.rows) {}

  /// The position of the first row at or after `from` that is not blank.
  [[nodiscard]] std::size_t next_row(std::size_t from) const {
    while (from < rows_->rows() && rows_->is_blank(from)) ++from;
    return from;
  }

  /// The first row that is shaped like the table's, if those before it could be titles.
  [[nodiscard]] std::optional<std::size_t> row_after_titles() const {
    const std::size_t first = next_row(0);
    for (std::size_t i = first; i < std::min(rows_->rows(), first + max_title_rows); i = next_row(i + 1)) {
      const std::string_view text = rows_->row_text(i);
      if (text.starts_with('#') &&
          (rows_->width(i) != sample_->width || (text.starts_with("# ") && !is_above_data(i))))
        continue;
      const std::size_t needed =
          std::min(sample_->width, i == first ? 2 : std::max<std::size_t>(2, sample_->width / 2 + 1));
      const bool starts_empty = rows_->field(i, 0).empty();
      if (sample_->width == 1 ||
          (rows_->width(i) >= sample_->width && filled(i) >= (starts_empty ? 1 : needed))) {
        return i == first ? std::nullopt : std::optional(i);
      }
      if (kind_of(i, 0) == profile::numbers) break;  // That is data.
    }
    return std::nullopt;
  }

  /// Whether anything shows that the rows before `position` are titles, and not a header or ragged data.
  [[nodiscard]] bool are_titles_evident(std::size_t position) const {
    bool are_comments = true;
    bool are_phrases = sample_->width > 2;
    for (std::size_t i = next_row(0); i < position; i = next_row(i + 1)) {
      are_comments = are_comments && rows_->row_text(i).starts_with('#');
      are_phrases = are_phrases && filled(i) == 1 &&
                    (rows_->width(i) > 1 || rows_->field(i, 0).find(' ') != std::string_view::npos);
    }
    const verdict found = judge(position);
    return are_comments || found == verdict::header ||
           (found != verdict::data && (are_phrases || rows_->is_blank(position - 1)));
  }

  /// A heading is a text above values that are not.
  [[nodiscard]] verdict judge(std::size_t position) const {
    const std::size_t own_values = typed(position);
    if (next_row(position + 1) == rows_->rows())
      return own_values == 0 ? verdict::cannot_tell : verdict::data;
    if (own_values != 0 && is_run_of_years(position) && !is_run_of_years(next_row(position + 1)))
      return years_in(next_row(position + 1)).empty() ? verdict::header : verdict::cannot_tell;

    std::size_t headings = 0;
    std::size_t values = 0;
    for (std::size_t c = 0; c < rows_->width(position); ++c) {
      const unsigned own = kind_of(position, c);
      const unsigned below = own == 0 ? 0 : kind_below(position, c);
      if (is_typed(below)) ++(own == below ? values : headings);
      if (own_values == 0 && headings != 0) break;
    }
    return headings == values ? verdict::cannot_tell : headings > values ? verdict::header : verdict::data;
  }

 private:
  static constexpr std::size_t max_title_rows = 50;
  static constexpr std::size_t rows_to_compare = 20;

  static bool is_typed(unsigned kind) { return kind != 0 && kind != profile::text; }

  [[nodiscard]] std::string value(std::size_t position, std::size_t column) const {
    return std::string(trimmed(field_value(rows_->field(position, column).substr(0, 100), sample_->dialect)));
  }

  [[nodiscard]] std::size_t filled(std::size_t position) const {
    std::size_t count = 0;
    for (std::size_t c = 0; c < rows_->width(position); ++c) count += value(position, c).empty() ? 0U : 1U;
    return count;
  }

  [[nodiscard]] std::size_t typed(std::size_t position) const {
    std::size_t count = 0;
    for (std::size_t c = 0; c < rows_->width(position); ++c)
      count += is_typed(kind_of(position, c)) ? 1U : 0U;
    return count;
  }

  // In any spelling: `numbers`, `moments`, `boolean` or `text`; zero if the field is empty.
  [[nodiscard]] unsigned kind_of(std::size_t position, std::size_t column) const {
    const std::string text = value(position, column);
    if (text.empty()) return 0;
    if (std::ranges::none_of(text, is_digit)) {
      return equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false") ? profile::boolean
                                                                                     : profile::text;
    }
    if (read_number(text) || respell_number(text, {'.', true, true}) ||
        respell_number(text, {',', true, true}))
      return profile::numbers;
    const auto is_date = [&](date_order order) {
      return respell_moment(text, {.dates = order, .short_years = true}).has_value();
    };
    return is_date(date_order::dmy) || is_date(date_order::mdy) || respell_time(text) ? profile::moments
                                                                                      : profile::text;
  }

  // The kind that most values below a field have. It stops as soon as that is plain.
  [[nodiscard]] unsigned kind_below(std::size_t position, std::size_t column) const {
    unsigned leader = 0;
    int lead = 0;
    for (std::size_t i = position + 1; i < std::min(rows_->rows(), position + rows_to_compare) && lead < 3;
         ++i) {
      const unsigned kind =
          column < rows_->width(i) && rows_->are_alike(i, position) ? kind_of(i, column) : 0;
      if (kind == 0) continue;
      if (lead == 0) leader = kind;
      lead += kind == leader ? 1 : -1;
    }
    return leader;
  }

  // NumPy writes its header as a comment.
  [[nodiscard]] bool is_above_data(std::size_t position) const {
    const std::size_t next = next_row(position + 1);
    return sample_->width > 1 && next < rows_->rows() && judge(next) == verdict::data;
  }

  [[nodiscard]] std::vector<int> years_in(std::size_t position) const {
    std::vector<int> years;
    for (std::size_t c = 0; c < rows_->width(position); ++c) {
      const int year = to_integer<int>(value(position, c)).value_or(0);
      if (year >= 1800 && year <= 2200) years.push_back(year);
    }
    return years;
  }

  // As over the columns of `country,2023,2024`.
  [[nodiscard]] bool is_run_of_years(std::size_t position) const {
    const std::vector<int> years = years_in(position);
    return years.size() >= 2 && years.size() < rows_->width(position) && years.size() == typed(position) &&
           (std::ranges::adjacent_find(years, std::greater_equal{}) == years.end() ||
            std::ranges::adjacent_find(years, std::less_equal{}) == years.end());
  }

  const csv_reading* sample_;
  const csv_segment* rows_;
};

}  // namespace streamload::detail
