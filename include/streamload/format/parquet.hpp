#pragma once

#include <string>
#include <utility>
#include <vector>

#include <streamload/format/format.hpp>
#include <streamload/format/parquet/reader.hpp>

namespace streamload {

/// Parquet, through libparquet. Columns keep their own types, and only the wanted ones are fetched.
/// Inside `streamload`, libparquet's namespace must be written `::parquet`.
struct parquet {
  /// The top-level columns to read, in this order, by their names in the file or in the batch. Empty for all.
  /// An object that lacks one is an error.
  std::vector<std::string> select{};

  [[nodiscard]] stream<batch> read(body input, object_context& context) const {
    return detail::pq::read_object(std::move(input), select, context);
  }
};

static_assert(format<parquet>);

}  // namespace streamload
