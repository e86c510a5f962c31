#pragma once

#include <string>
#include <vector>

#include "support/environment.hpp"
#include "support/object_server.hpp"

namespace support {

/// A MinIO. Its certificate does not cover `localhost`.
class minio_server : public object_server {
 public:
  minio_server();

  std::string access_key_id;
  std::string secret_access_key;

  /// The keys and the CA as AWS_* variables, for a program that a test runs.
  variables environment() const;

  std::vector<std::string> unfinished_uploads(const std::string& bucket) const override;
  std::string dialect() const override { return "s3"; }
};

/// The one server of this process: started on first use, stopped at exit.
minio_server& minio();

}  // namespace support
