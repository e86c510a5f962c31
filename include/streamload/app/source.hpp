#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <streamload/app/open_store.hpp>
#include <streamload/app/uri.hpp>
#include <streamload/store/directory.hpp>
#include <streamload/store/local.hpp>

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

/// A URL's path stays as it is spelled, since a signature may cover that. Any `?` starts its query.
inline source open_url(const source_options& options, const uri_parts& uri, parameters hints) {
  if (!options.source_table.empty())
    throw error(error_kind::usage, "a URL names one file, and takes no source_table");
  const std::string whole = fmt::format("{}{}{}", uri.path, uri.query.empty() ? "" : "?", uri.query);
  const std::size_t query = std::min(whole.find('?'), whole.size());
  const std::size_t path = std::min(whole.find('/'), query);
  refuse_misplaced_parameters(whole.substr(0, query));
  return {open_web_server(uri.scheme + "://" + whole.substr(0, path),
                          std::string_view(whole).substr(std::min(query + 1, whole.size())), options.ca_file),
          path == query ? "" : whole.substr(path + 1, query - path - 1), std::move(hints)};
}

}  // namespace detail

/// Reads `SCHEME://bucket/glob?parameters#hints`, an `https://` URL, `file://path` or a bare path. It makes
/// no request.
inline source open_source(const source_options& options) {
  const uri_parts uri = split_uri(options.source_uri);
  const bool is_encoded = !uri.scheme.empty();
  detail::refuse_misplaced_parameters(uri.hints);
  parameters hints;
  hints.add(uri.hints, is_encoded);
  if (uri.scheme == "https" || uri.scheme == "http") return detail::open_url(options, uri, std::move(hints));

  std::string path = is_encoded ? percent_decode(uri.path) : std::string(uri.path);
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

  parameters query;
  query.add(uri.query, true);
  const std::size_t slash = path.find('/');
  if (auto bucket = detail::open_bucket(uri.scheme, path.substr(0, slash), query, options.ca_file)) {
    return {std::move(*bucket), slash == std::string::npos ? "" : path.substr(slash + 1), std::move(hints)};
  }
  if (!uri.scheme.empty() && uri.scheme != "file") {
    throw error(error_kind::usage,
                fmt::format("cannot read from {}://; use s3, r2, gs, az, abfss, oss, https, file or a path",
                            uri.scheme));
  }
  query.refuse_rest("parameter in the URI");
  return {store<local>(), std::move(path), std::move(hints)};
}

}  // namespace streamload
