#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/server_script.hpp"

namespace support {

/// An object store on loopback over HTTPS, filled and read through other clients than ours. It speaks S3's
/// protocol wherever a store does not override it. Every function throws on failure.
class object_server {
 public:
  virtual ~object_server() = default;

  std::string endpoint_url;  ///< https://127.0.0.1:PORT, and for Azure /ACCOUNT. The bucket comes next.
  std::string ca_file;

  /// Makes an empty bucket, and returns its name: `name`, or else a new one.
  virtual std::string make_bucket(std::string name = "");

  void put(const std::string& bucket, std::string_view key, std::string_view bytes) const;
  void remove(const std::string& bucket, std::string_view key) const;
  std::optional<std::string> get(const std::string& bucket, std::string_view key) const;

  /// Copies every file under `dir` to `prefix`/its relative path. Much quicker than many calls of put.
  void put_folder(const std::string& bucket, const std::string& prefix,
                  const std::filesystem::path& dir) const;

  /// Every key, sorted.
  virtual std::vector<std::string> keys(const std::string& bucket) const;

  /// The key of each upload that was neither completed nor aborted, sorted.
  virtual std::vector<std::string> unfinished_uploads(const std::string& bucket) const;

  /// Sends a request as the store's owner, and returns the reply's body. `target` follows the endpoint and
  /// a slash, and is already encoded.
  std::string send(const std::string& method, const std::string& target, std::string_view body = {},
                   const std::vector<std::string>& headers = {}) const;

  /// The start of a curl command that acts as the store's owner.
  std::vector<std::string> curl_command() const;

  /// "s3", "azure" or "oss".
  virtual std::string dialect() const = 0;

 protected:
  explicit object_server(const std::string& script) : script_(script) {}

  std::string name_or_new(std::string name);
  static std::string object_target(const std::string& bucket, std::string_view key);

  /// The text of each element that `xpath` selects.
  static std::vector<std::string> xml_texts(const std::string& xml, const char* xpath);

  server_script script_;
  std::vector<std::string> owner_options_;  ///< For curl.

 private:
  std::atomic<int> buckets_ = 0;
};

}  // namespace support
