#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/environment.hpp"
#include "support/process.hpp"

namespace support {

/// A MinIO over HTTPS, filled through other S3 clients than ours. Every function throws on failure.
class minio_server {
 public:
  minio_server();
  ~minio_server();

  std::string endpoint_url;  ///< https://127.0.0.1:PORT. The certificate does not cover `localhost`.
  std::string ca_file;
  std::string access_key_id;
  std::string secret_access_key;

  /// The keys and the CA as AWS_* variables, for a program that a test runs.
  variables environment() const;

  /// Makes an empty bucket, and returns its name: `name`, or else a new one.
  std::string make_bucket(std::string name = "");

  void put(const std::string& bucket, std::string_view key, std::string_view bytes) const;
  void remove(const std::string& bucket, std::string_view key) const;

  /// Copies every file under `dir` to `prefix`/its relative path. Much quicker than many calls of put.
  void put_folder(const std::string& bucket, const std::string& prefix,
                  const std::filesystem::path& dir) const;

 private:
  void send(const std::string& method, const std::string& path, std::string_view body = {}) const;

  child script_;
  std::atomic<int> buckets_ = 0;
};

/// The one server of this process: started on first use, stopped at exit.
minio_server& minio();

}  // namespace support
