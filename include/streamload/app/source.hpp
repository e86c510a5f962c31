#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <streamload/app/uri.hpp>
#include <streamload/store/directory.hpp>
#include <streamload/store/local.hpp>
#include <streamload/store/s3/s3.hpp>
#include <streamload/store/store.hpp>

namespace streamload {

/// A source as people write it.
struct source_options {
  std::string source_uri;
  std::string source_table{};  ///< `BUCKET/GLOB`, if the URI has no path. Never percent-decoded.
  std::string ca_file{};
};

/// What a source's URI stands for.
struct source {
  any_store store;
  std::string pattern;
  parameters hints;  ///< How to read the objects.
};

namespace detail {

/// A slip in a URI can leave parameters in its path or in another's value, both of which messages show.
inline void refuse_misplaced_parameters(std::string_view text) {
  const std::string lower = lower_case(text);
  for (const std::string_view name :
       {"access_key_id=", "secret_access_key=", "session_token=", "endpoint_url="}) {
    if (lower.find(name) == lower.npos) continue;
    throw error(
        error_kind::usage,
        fmt::format("{} is out of place; a URI's query starts with ?name=value and goes on with &", name));
  }
}

inline store<s3> open_s3(std::string bucket, parameters& query, std::string ca_file) {
  if (bucket.find('@') != std::string::npos || bucket.find(':') != std::string::npos) {
    throw error(error_kind::usage,
                "s3:// must be followed by a bucket; credentials and endpoint_url go in the query");
  }
  s3::options where{.bucket = std::move(bucket)};
  query.take("access_key_id", where.access_key_id);
  query.take("secret_access_key", where.secret_access_key);
  query.take("session_token", where.session_token);
  query.take("region", where.region);
  query.take("endpoint_url", where.endpoint_url);
  query.take("anonymous", where.anonymous);
  transfer_options how{.ca_file = std::move(ca_file)};
  query.take("block_size", how.block_size);
  query.take("cache_type", how.cache_type);
  query.take("ca_file", how.ca_file);
  refuse_misplaced_parameters(how.ca_file + where.endpoint_url);
  query.refuse_rest("parameter in the source URI");
  return store<s3>(std::move(where), std::move(how));
}

}  // namespace detail

/// Reads `s3://bucket/glob?parameters#hints`, `file://path` or a bare path. It makes no request.
inline source open_source(const source_options& options) {
  const uri_parts uri = split_uri(options.source_uri);
  const bool is_encoded = !uri.scheme.empty();
  std::string path = is_encoded ? percent_decode(uri.path) : std::string(uri.path);
  parameters query;
  parameters hints;
  query.add(uri.query, true);
  hints.add(uri.hints, is_encoded);
  if (std::string_view table = options.source_table; !table.empty()) {
    if (!path.empty())
      throw error(error_kind::usage, "give the path in the source URI or in source_table, not in both");
    hints.add(take_hints(table), false);
    path = table;
  }
  if (path.empty())
    throw error(error_kind::usage,
                "the source has no path; add one to its URI, or give source_table (--source-table)");
  if (path.find('\0') != std::string::npos) throw error(error_kind::usage, "the source's path holds a NUL");
  detail::refuse_misplaced_parameters(path);

  if (uri.scheme == "s3") {
    const std::size_t slash = path.find('/');
    return {detail::open_s3(path.substr(0, slash), query, options.ca_file),
            slash == std::string::npos ? "" : path.substr(slash + 1), std::move(hints)};
  }
  if (!uri.scheme.empty() && uri.scheme != "file") {
    throw error(error_kind::usage,
                fmt::format("cannot read from {}://; use s3://, file:// or a path", uri.scheme));
  }
  query.refuse_rest("parameter in the source URI");
  return {store<local>(), std::move(path), std::move(hints)};
}

}  // namespace streamload
