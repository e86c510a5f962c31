#pragma once

#include <utility>

#include <streamload/core/isa.hpp>
#include <streamload/core/merge.hpp>
#include <streamload/format/csv/reader.hpp>
#include <streamload/format/format.hpp>

namespace streamload {

/// Delimited UTF-8 text, quoted as in RFC 4180.
struct csv {
  char delimiter = ',';
  char quote = '"';
  bool header = true;  ///< Without one, the columns are `column_1`, `column_2` and so on.
  isa instructions = best_isa();

  stream<batch> read(body input, parse_context& context) const {
    check();
    detail::csv_reader reader({delimiter, quote, instructions}, header, context);
    const merge_options on_every_core{.width = this_run().workers->threads(), .ordered = true};
    stream<batch> batches = merge(reader.jobs(std::move(input.blocks)), on_every_core);
    for (;;) {
      auto rows = co_await batches.next();
      if (!rows) break;
      co_yield std::move(*rows);
    }
  }

 private:
  void check() const {
    const auto is_usable = [](char c) { return (c & 0x80) == 0 && !detail::is_line_break(c); };
    if (!is_usable(delimiter) || !is_usable(quote) || delimiter == quote) {
      throw error(error_kind::usage,
                  "delimiter and quote must be two different ASCII characters, and not line breaks");
    }
    if (instructions > supported_isas().back()) {
      throw error(error_kind::usage, "this processor does not have the instruction set that was asked for");
    }
  }
};

}  // namespace streamload
