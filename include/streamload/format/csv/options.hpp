#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <streamload/core/isa.hpp>
#include <streamload/format/format.hpp>

namespace streamload {

/// Delimited text. What is not set here is found from the start of each object.
struct csv {
  std::optional<char> delimiter{};
  std::optional<char> quote{};   ///< `\0` for none.
  std::optional<char> escape{};  ///< Before a quote, or itself, in a quoted field. `\0` for none. A quote can
                                 ///< always be doubled.
  std::optional<bool> header{};  ///< Without one, the columns are `column_1`, `column_2` and so on.
  std::optional<std::uint64_t> skip_rows{};  ///< Lines to pass over at the start, in place of finding titles.
  std::optional<char> comment{};             ///< Rows that start with this are passed over.
  std::vector<std::string> null_value{};     ///< Unquoted texts that mean NULL, besides the empty one.
  bool keep_empty_rows = false;              ///< Loads blank rows as NULLs.
  isa instructions = best_isa();

  /// Defined in csv.hpp.
  stream<batch> read(body input, object_context& context) const;
};

}  // namespace streamload
