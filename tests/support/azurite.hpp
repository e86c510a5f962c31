#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "support/object_server.hpp"

namespace support {

/// Azurite's Blob service. A bucket is a container.
class azurite_server : public object_server {
 public:
  azurite_server();

  std::string account_name;
  std::string account_key;  ///< In base64, always with a `+`, a `/` and an `=`.

  std::string connection_string() const;

  /// An account SAS with no leading `?`. A negative lifetime gives one that has expired.
  std::string sas_token(std::chrono::seconds lifetime = std::chrono::hours(1),
                        const std::string& permissions = "rwdlac") const;

  /// A JWT for `Authorization: Bearer`. A negative lifetime gives one that has expired.
  static std::string bearer_token(std::chrono::seconds lifetime = std::chrono::hours(1));

  /// Puts the empty blob that stands for a folder in an account with a hierarchical namespace.
  void put_directory(const std::string& bucket, std::string_view key) const;

  /// Puts a blob that is listed but cannot be read.
  void put_archived(const std::string& bucket, std::string_view key, std::string_view bytes) const;

  /// Makes a container that anyone may list and read.
  std::string make_public_bucket();

  std::string make_bucket(std::string name = "") override;
  std::vector<std::string> keys(const std::string& bucket) const override;

  /// The blobs that have nothing but uncommitted blocks. Azure has no way to abort an upload.
  std::vector<std::string> unfinished_uploads(const std::string& bucket) const override;

  std::string dialect() const override { return "azure"; }

 private:
  std::vector<std::string> blob_names(const std::string& listing) const;
};

/// The one server of this process: started on first use, stopped at exit.
azurite_server& azurite();

}  // namespace support
