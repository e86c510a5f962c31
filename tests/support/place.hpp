#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <streamload/store/azure/azure.hpp>
#include <streamload/store/local.hpp>
#include <streamload/store/oss/oss.hpp>
#include <streamload/store/s3/s3.hpp>
#include <streamload/store/store.hpp>

#include "support/azurite.hpp"
#include "support/minio.hpp"
#include "support/oss_server.hpp"
#include "support/stores.hpp"
#include "support/temp_dir.hpp"

namespace support {

/// A new bucket in one kind of store: "s3", "azure" or "oss"; or "file", for a folder.
class place {
 public:
  explicit place(std::string kind)
      : kind_(std::move(kind)), bucket_(is_remote() ? server().make_bucket() : "") {}

  [[nodiscard]] bool is_remote() const { return kind_ != "file"; }
  [[nodiscard]] const std::string& bucket() const { return bucket_; }

  [[nodiscard]] object_server& server() const {
    if (kind_ == "azure") return azurite();
    if (kind_ == "oss") return oss();
    return minio();
  }

  /// `endpoint` stands in for the server's own.
  [[nodiscard]] sl::any_store open(sl::transfer_options how = {}, std::string endpoint = "") const {
    if (!is_remote()) return sl::store<sl::local>({.root = folder_.path()});
    if (how.ca_file.empty()) how.ca_file = server().ca_file;
    if (endpoint.empty()) endpoint = server().endpoint_url;
    if (kind_ == "azure") {
      return sl::store<sl::azure>({.container = bucket_,
                                   .account_name = azurite().account_name,
                                   .account_key = azurite().account_key,
                                   .account_host = endpoint},
                                  how);
    }
    if (kind_ == "oss")
      return sl::store<sl::oss>(
          {bucket_, endpoint, oss().region, oss().access_key_id, oss().access_key_secret}, how);
    sl::s3::options where = minio_options(bucket_);
    where.endpoint_url = endpoint;
    return sl::store<sl::s3>(where, how);
  }

  void put(const std::string& key, const std::string& bytes) const {
    if (is_remote()) return server().put(bucket_, key, bytes);
    folder_.write(key, bytes);
  }

  /// Each object holds its own key.
  void put_all(const std::vector<std::string>& keys) const {
    for (const std::string& key : keys) folder_.write(key, key);
    if (is_remote()) server().put_folder(bucket_, "", folder_.path());
  }

 private:
  std::string kind_;
  std::string bucket_;
  temp_dir folder_;
};

}  // namespace support
