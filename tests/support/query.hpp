#pragma once

#include <filesystem>
#include <string>

namespace support {

/// Runs SQL in DuckDB's own shell, in UTC, and returns the rows as CSV with no header and no final
/// newline. A null is `NULL`. Throws on an error. Close the database in this process first.
std::string query(const std::filesystem::path& database, const std::string& sql);

}  // namespace support
