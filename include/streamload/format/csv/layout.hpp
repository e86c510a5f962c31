#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <streamload/format/csv/scanner.hpp>
#include <streamload/table/spelling.hpp>

namespace streamload::detail {

struct csv_column_style {
  spelling spelled{};
  bool stays_text = false;  ///< Its numbers could be read two ways.
};

/// How one object is written: what the options say, and the sniffer has found.
struct csv_layout {
  csv_dialect dialect{};
  bool header = true;
  std::size_t skipped_bytes = 0;  ///< Before the first row.
  std::uint64_t skipped_lines = 0;
  bool has_comments = false;  ///< It starts with `#` lines, so a ragged one later is a comment too.
  /// If the header ends in a delimiter or the rows do, but not both: how many fields come before it.
  std::size_t width_before_last_delimiter = 0;
  std::vector<csv_column_style>
      styles{};                 ///< For each column; missing if the first row is longer than the sample.
  std::string ragged_advice{};  ///< What to try, should a row have the wrong number of fields.

  std::vector<std::string> notices{};
  bool wants_more = false;  ///< A longer sample may settle something.
};

}  // namespace streamload::detail
