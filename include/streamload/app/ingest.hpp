#pragma once

#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include <streamload/app/reading.hpp>
#include <streamload/app/uri.hpp>
#include <streamload/load/load.hpp>
#include <streamload/ops/list.hpp>
#include <streamload/sink/duckdb.hpp>

namespace streamload {

/// A whole load, as the `ingest` command takes it.
struct ingest_options {
  reading_options reading;
  std::string dest_uri;  ///< `duckdb:///relative.duckdb`, `duckdb:////absolute.duckdb` or `null://`.
  std::string dest_table{};

  load_options loading{};
};

namespace detail {

inline duckdb_table open_duckdb(const uri_parts& uri, std::string table) {
  if (!uri.path.starts_with('/') || uri.path.ends_with('/') || !uri.query.empty() || !uri.hints.empty()) {
    throw error(error_kind::usage,
                "a DuckDB destination is duckdb:///relative.duckdb or duckdb:////absolute.duckdb");
  }
  if (table.empty())
    throw error(error_kind::usage, "name the table to load into with dest_table (--dest-table)");
  return {percent_decode(uri.path.substr(1)), std::move(table)};
}

/// Passes over a database that lies among the files to load, with its log and its temporary files.
inline list_options excluding(const std::filesystem::path& database) {
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored).string();
  };
  return {
      .skip = [resolved, name = database.filename().string(), own = resolved(database)](const object& each) {
        if (each.key.find(name) == std::string::npos) return false;
        const std::string path = resolved(each.uri());
        return path == own || path == own + ".wal" || path.starts_with(own + ".tmp/");
      }};
}

}  // namespace detail

/// Loads from one URI into another. Wrong options throw here, before the task is started.
inline task<report> ingest(ingest_options options) {
  const auto [from, stages] = open_for_reading(std::move(options.reading));
  const uri_parts to = split_uri(options.dest_uri);
  if (to.scheme == "null") return load(list(from.store, from.pattern), stages, null_sink{}, options.loading);
  if (to.scheme != "duckdb")
    throw error(error_kind::usage, "the destination must be duckdb:///FILE or null://");
  const duckdb_table table = detail::open_duckdb(to, options.dest_table);
  return load(list(from.store, from.pattern, detail::excluding(table.file)), stages, table, options.loading);
}

}  // namespace streamload
