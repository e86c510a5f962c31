#include "support/process.hpp"
#include "support/query.hpp"

namespace support {

std::string query(const std::filesystem::path& database, const std::string& sql) {
  auto rows = output_of({"duckdb", "-no-init", "-batch", "-bail", "-csv", "-noheader", "-nullvalue", "NULL",
                         "-cmd", "SET autoinstall_known_extensions = false", database, "-c", sql},
                        {{"TZ", "UTC"}});
  if (rows.ends_with('\n')) rows.pop_back();
  return rows;
}

}  // namespace support
