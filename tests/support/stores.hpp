#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <streamload/io/runtime.hpp>
#include <streamload/ops/fetch.hpp>
#include <streamload/ops/list.hpp>
#include <streamload/store/s3/s3.hpp>
#include <streamload/store/store.hpp>

#include "support/minio.hpp"
#include "support/pipeline.hpp"

namespace support {

inline sl::s3::options minio_options(std::string bucket) {
  return {.bucket = std::move(bucket),
          .endpoint_url = minio().endpoint_url,
          .access_key_id = minio().access_key_id,
          .secret_access_key = minio().secret_access_key};
}

inline sl::store<sl::s3> minio_store(std::string bucket, sl::transfer_options how = {}) {
  how.ca_file = minio().ca_file;
  return sl::store<sl::s3>(minio_options(std::move(bucket)), std::move(how));
}

/// What the policy's chain finds.
sl::credentials credentials_of(const auto& policy) {
  sl::runtime runtime;
  sl::token_client client("");
  const sl::credential_source source = policy.identify();
  return runtime.run(source(client));
}

/// The keys that `pattern` matches, sorted.
inline std::vector<std::string> keys_in(const sl::any_store& store, const std::string& pattern) {
  std::vector<std::string> keys;
  for (const sl::object& each : sl::runtime().run(sl::collect(sl::list(store, pattern))))
    keys.push_back(each.key);
  std::ranges::sort(keys);
  return keys;
}

/// The bodies' bytes, one after the other.
inline sl::task<std::string> contents(sl::stream<sl::body> bodies) {
  std::string all;
  for (sl::body& each : co_await sl::collect(std::move(bodies)))
    all += co_await joined(std::move(each.blocks));
  co_return all;
}

/// The bytes of all that `pattern` matches.
inline std::string read_all(const sl::any_store& store, const std::string& pattern) {
  return sl::runtime({.threads = 3}).run(sl::list(store, pattern) | sl::fetch() | contents);
}

/// Bytes in which any slip of an offset shows.
inline std::string numbered_bytes(std::size_t size) {
  std::string bytes;
  while (bytes.size() < size) bytes += std::to_string(bytes.size()) + ' ';
  return bytes.substr(0, size);
}

}  // namespace support
