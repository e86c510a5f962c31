// A CSV parser that is too plain to be wrong: one byte at a time, sharing no code with the library's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/pipeline.hpp"

namespace reference {

struct parsed {
  support::rows rows;            ///< Without the header.
  std::uint64_t error_line = 0;  ///< Of the first fault, if there is one.
};

class csv_parser {
 public:
  explicit csv_parser(std::string_view text) : rest_(text) {}

  parsed parse() {
    std::size_t width = 0;
    while (rest_.find_first_not_of("\r\n") != rest_.npos) {
      const std::uint64_t first_line = line_;
      // Spaces are values only in a row of the table's width.
      const bool only_spaces = rest_.find_first_not_of(", ") == rest_.find_first_of("\r\n");
      support::row row;
      do {
        row.push_back(field());
      } while (result_.error_line == 0 && take(","));
      if (result_.error_line != 0) break;
      take_line_break();
      const bool blank = std::ranges::none_of(row, [](const auto& value) { return value.has_value(); });
      if ((blank || (only_spaces && row.size() != width)) && width != 1) continue;
      if (width != 0 && row.size() != width) return {{}, first_line};
      if (width != 0) result_.rows.push_back(row);
      width = row.size();
    }
    return result_;
  }

 private:
  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  std::string_view take_line_break() {
    for (const std::string_view each : {"\r\n", "\r", "\n"}) {
      if (take(each)) return ++line_, each;
    }
    return "";
  }

  [[nodiscard]] bool at_field_end() const { return rest_.empty() || rest_.find_first_of(",\r\n") == 0; }

  char take_byte() {
    const char byte = rest_.front();
    rest_.remove_prefix(1);
    return byte;
  }

  std::optional<std::string> field() {
    std::string value;
    if (!take("\"")) {
      while (!at_field_end()) value += take_byte();
      return value.empty() ? std::nullopt : std::optional(value);
    }
    const std::uint64_t opening_line = line_;
    while (!rest_.empty()) {
      if (take("\"\"")) {
        value += '"';
      } else if (take("\"")) {
        if (!at_field_end()) result_.error_line = line_;
        return value;
      } else if (const std::string_view line_break = take_line_break(); !line_break.empty()) {
        value += line_break;
      } else {
        value += take_byte();
      }
    }
    result_.error_line = opening_line;
    return value;
  }

  std::string_view rest_;
  std::uint64_t line_ = 1;
  parsed result_;
};

}  // namespace reference
